GO      ?= go
PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
# The symbol table stays: exec finds there which signals were ignored before Go's runtime started.
LDFLAGS := -w -X main.version=$(VERSION)
LINTER  := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
PYTHON  ?= python3
LIB     ?= build
SHARED  := $(if $(filter Darwin,$(shell uname)),dylib,so)
TARGETS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

.PHONY: build test lint lint-python bench install lib install-lib c-example hdl-run hdl-run-icarus hdl-example docs dist clean

build:
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/nmsim

# The command's tests run from their own directory, where go test shows it if one is skipped for lack of a tool.
test:
	$(GO) test $(TESTFLAGS) $$($(GO) list ./... | grep -v '/cmd/nmsim$$')
	cd cmd/nmsim && $(GO) test $(TESTFLAGS)

lint:
	$(GO) vet ./...
	GOOS=linux GOARCH=arm64 $(GO) vet ./...
	GOOS=darwin $(GO) vet ./...
	GOOS=windows $(GO) vet ./...
	$(GO) run $(LINTER) run ./...

lint-python:
	$(PYTHON) -m flake8 --max-line-length 120 $$(git ls-files '*.py')
	$(PYTHON) -m mypy --strict --cache-dir=/dev/null firmware/host/linux/python \
		$$(git ls-files 'docs/*.py' | grep -v /test_)

bench: build
	bin/nmsim bench --large --time 1s
	$(GO) test -run '^$$' -bench . ./dynclass/... ./chip/... ./firmware/...

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/nmsim '$(DESTDIR)$(PREFIX)/bin'

# The C library, laid out as it is installed. Its pkg-config file finds the rest wherever that is.
lib:
	mkdir -p '$(LIB)/lib/pkgconfig' '$(LIB)/include' '$(LIB)/share/nmsim'
	CGO_ENABLED=1 $(GO) build -buildmode=c-shared -ldflags '$(LDFLAGS)' -o '$(LIB)/lib/libnmsim.$(SHARED)' ./firmware/libnmsim
	CGO_ENABLED=1 $(GO) build -buildmode=c-archive -ldflags '$(LDFLAGS)' -o '$(LIB)/lib/libnmsim.a' ./firmware/libnmsim
	$(if $(filter dylib,$(SHARED)),install_name_tool -id @rpath/libnmsim.dylib '$(LIB)/lib/libnmsim.dylib')
	rm -f '$(LIB)/lib/libnmsim.h'
	cp firmware/libnmsim/nmsim.h '$(LIB)/include'
	cp firmware/libnmsim/hdl/neuromem.sv '$(LIB)/share/nmsim'
	sed 's/@VERSION@/$(VERSION)/' firmware/libnmsim/nmsim.pc > '$(LIB)/lib/pkgconfig/nmsim.pc'
	$(if $(shell command -v iverilog-vpi),$(BUILD_VPI),@echo 'Icarus Verilog is not installed, so nmsim.vpi was not built.')

# The module for Icarus Verilog finds the library beside itself.
BUILD_VPI = $(CC) $$(iverilog-vpi --cflags) -I'$(LIB)/include' firmware/libnmsim/hdl/vpi.c -o '$(LIB)/lib/nmsim.vpi' \
	$$(iverilog-vpi --ldflags) -L'$(LIB)/lib' -Wl,-rpath,'$(if $(filter dylib,$(SHARED)),@loader_path,$$ORIGIN)' -lnmsim $$(iverilog-vpi --ldlibs)

install-lib:
	$(MAKE) lib LIB='$(DESTDIR)$(PREFIX)'

NMSIM_FLAGS = $$(PKG_CONFIG_PATH='$(abspath $(LIB))/lib/pkgconfig' pkg-config $(1) nmsim)

c-example: lib
	$(CC) -Wall -Wextra -Werror firmware/libnmsim/example/driver_test.c $(call NMSIM_FLAGS,--cflags --libs) -o '$(LIB)/driver_test'
	'$(LIB)/driver_test'

hdl-run: lib
	verilator --binary --trace -Wall -j 0 --top-module testbench --Mdir '$(LIB)/hdl' $(HDLFLAGS) \
		firmware/libnmsim/hdl/*.sv firmware/libnmsim/hdl/*.v -LDFLAGS "$(call NMSIM_FLAGS,--libs)" > '$(LIB)/hdl.log'
	cd '$(LIB)/hdl' && ./Vtestbench

hdl-run-icarus: lib
	mkdir -p '$(LIB)/hdl'
	iverilog -g2012 -L '$(abspath $(LIB))/lib' -m nmsim -s testbench -o '$(LIB)/hdl/testbench.vvp' $(HDLFLAGS) \
		firmware/libnmsim/hdl/*.sv firmware/libnmsim/hdl/*.v
	cd '$(LIB)/hdl' && vvp -n testbench.vvp

hdl-example: hdl-run build
	bin/nmsim check '$(LIB)/hdl/testbench.vcd'

# Everything in the docs that is generated: the reference tables and the pictures.
docs: build
	$(GO) test ./cmd/nmsim/internal/reference -update
	PATH='$(CURDIR)/bin':"$$PATH" sh docs/images/draw.sh

dist: $(TARGETS:%=dist-%)
	cd dist && shasum -a 256 nmsim-$(VERSION)-* > SHA256SUMS

dist-%: NAME = nmsim-$(VERSION)-$*
dist-%:
	rm -rf build/$(NAME) dist/$(NAME).*
	mkdir -p build/$(NAME)/testdata dist
	CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		$(GO) build -trimpath -ldflags '$(LDFLAGS)' -o build/$(NAME)/ ./cmd/nmsim
	cp -R README.md CHANGELOG.md LICENSE docs build/$(NAME)
	cp -R testdata/README.md testdata/conformance testdata/data build/$(NAME)/testdata
	cd build && $(if $(filter windows-%,$*),zip -qr ../dist/$(NAME).zip,tar -czf ../dist/$(NAME).tar.gz) $(NAME)
	rm -rf build/$(NAME)

clean:
	rm -rf bin build dist
