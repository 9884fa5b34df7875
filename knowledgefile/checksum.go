package knowledgefile

import (
	"sync"

	"github.com/sigurn/crc16"
)

const crcSize = 2

// crcBlock is the number of bytes that one step of a checksum takes. Their look-ups do not
// wait for each other, as those of package crc16's own loop do.
const crcBlock = 16

// A checksum makes and checks the CRCs of an .nmk.
type checksum struct {
	table *crc16.Table
	// shares[i][b] is the CRC, from 0, of a block that has b at place i and zeros elsewhere.
	shares [crcBlock][256]uint16
}

var nmkChecksum = sync.OnceValue(func() *checksum {
	crc := &checksum{table: crc16.MakeTable(crc16.CRC16_CCITT_FALSE)}
	for b := range 256 {
		share := crc16.Update(0, []byte{byte(b)}, crc.table)
		for i := crcBlock - 1; i >= 0; i-- {
			crc.shares[i][b] = share
			share = crc16.Update(share, []byte{0}, crc.table)
		}
	}
	return crc
})

// sum returns the CRC of a number and then some data. The number makes a moved record fail the check.
func (crc *checksum) sum(number int, data []byte) uint16 {
	var prefix [4]byte
	littleEndian.PutUint32(prefix[:], uint32(number))
	sum, s := crc16.Update(crc16.Init(crc.table), prefix[:], crc.table), &crc.shares
	for ; len(data) >= crcBlock; data = data[crcBlock:] {
		b := (*[crcBlock]byte)(data)
		rest := s[2][b[2]] ^ s[3][b[3]] ^ s[4][b[4]] ^ s[5][b[5]] ^ s[6][b[6]] ^ s[7][b[7]] ^ s[8][b[8]] ^
			s[9][b[9]] ^ s[10][b[10]] ^ s[11][b[11]] ^ s[12][b[12]] ^ s[13][b[13]] ^ s[14][b[14]] ^ s[15][b[15]]
		sum = rest ^ s[0][b[0]^byte(sum>>8)] ^ s[1][b[1]^byte(sum)]
	}
	return crc16.Complete(crc16.Update(sum, data, crc.table), crc.table)
}

func (crc *checksum) seal(number int, data []byte) []byte {
	return littleEndian.AppendUint16(data, crc.sum(number, data))
}

func (crc *checksum) intact(number int, sealed []byte) bool {
	end := len(sealed) - crcSize
	return crc.sum(number, sealed[:end]) == littleEndian.Uint16(sealed[end:])
}
