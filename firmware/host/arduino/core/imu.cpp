#include "CurieIMU.h"
#include "host.h"

CurieIMUClass CurieIMU;

namespace nmsim {
namespace {

// Motion is acceleration in g, and then rotation in degrees a second, each along x, y and z.
struct Motion {
    double values[6];
};

Motion motionNow() {
    uint8_t reply[sizeof(Motion)];
    ask('M', nullptr, 0);
    answer(reply, sizeof reply);
    Motion motion;
    for (int i = 0; i < 6; i++) {
        uint64_t bits = 0;
        for (int j = 0; j < 8; j++) bits = bits << 8 | reply[8 * i + j];
        memcpy(&motion.values[i], &bits, sizeof bits);
    }
    return motion;
}

// These are about what a BMI160 takes, in milliseconds.
const int accelerometerStartTime = 4, gyroStartTime = 55, calibrationTime = 250;

}  // namespace
}  // namespace nmsim

bool CurieIMUClass::begin(unsigned sensors) {
    begun = true;
    accelerometer = {(sensors & ACCEL) != 0, 0, 100, 2, 0.0039, 128, false, {}, 0, {}};
    gyro = {(sensors & GYRO) != 0, 3, 100, 250, 0.061, 512, false, {}, 0, {}};
    accelerometer.sampledAt = gyro.sampledAt = ~0UL;
    delay(2 + accelerometer.on * nmsim::accelerometerStartTime + gyro.on * nmsim::gyroStartTime);
    return true;
}

// stepUp gives the first setting that is enough, where each is twice the one before.
double CurieIMUClass::stepUp(double wanted, double lowest, double highest) {
    while (lowest < wanted && lowest < highest) lowest *= 2;
    return lowest;
}

// transfer takes the time of a register's address and its bytes, on the sensor's own SPI at 2 MHz.
void CurieIMUClass::transfer(int bytes) {
    if (!begun) nmsim::stop(1, "the sketch uses CurieIMU without CurieIMU.begin()");
    delayMicroseconds(4 * (1 + bytes));
}

unsigned long CurieIMUClass::Sensor::latestSampleTime() const {
    const double period = 1e6 / rate;
    return floor(micros() / period) * period;
}

bool CurieIMUClass::dataReady(unsigned sensors) {
    if (!sensors || !begun || !(accelerometer.on || gyro.on)) return false;
    // Looking at the clock takes the time here, since a delay in each poll would cost a round trip to nmsim.
    const auto awaited = [](const Sensor &sensor) { return sensor.on && sensor.sampledAt == sensor.latestSampleTime(); };
    return !((sensors & ACCEL) && awaited(accelerometer)) && !((sensors & GYRO) && awaited(gyro));
}

void CurieIMUClass::setOffset(Sensor &sensor, int axis, double offset) {
    transfer(2);
    // The small excess keeps a whole number of steps from being cut to one fewer.
    const double steps = trunc(offset / sensor.offsetStep * (1 + 1e-6));
    if (isAxis(axis)) sensor.offsets[axis] = sensor.offsetStep * constrain(steps, -sensor.offsetLimit, sensor.offsetLimit - 1);
    sensor.offsetsApply = true;
}

void CurieIMUClass::autoCalibrateAccelerometerOffset(int axis, int target) {
    accelerometer.offsetsApply = true;
    if (!isAxis(axis) || abs(target) > 1) return;
    setOffset(accelerometer, axis, target - nmsim::motionNow().values[axis]);
    delay(nmsim::calibrationTime);
}

void CurieIMUClass::autoCalibrateGyroOffset() {
    const nmsim::Motion motion = nmsim::motionNow();
    for (int axis = X_AXIS; axis <= Z_AXIS; axis++) setOffset(gyro, axis, -motion.values[gyro.firstInMotion + axis]);
    delay(nmsim::calibrationTime);
}

void CurieIMUClass::read(Sensor &sensor, int &x, int &y, int &z) {
    transfer(sizeof sensor.sample);
    const unsigned long latest = sensor.latestSampleTime();
    if (sensor.on && sensor.sampledAt != latest) {
        sensor.sampledAt = latest;
        const nmsim::Motion motion = nmsim::motionNow();
        for (int axis = X_AXIS; axis <= Z_AXIS; axis++) {
            const double felt = motion.values[sensor.firstInMotion + axis] + sensor.offsetsApply * sensor.offsets[axis];
            sensor.sample[axis] = constrain(rint(felt / sensor.range * 32768), -32768, 32767);
        }
    }
    x = sensor.sample[X_AXIS], y = sensor.sample[Y_AXIS], z = sensor.sample[Z_AXIS];
}

int CurieIMUClass::read(Sensor &sensor, int axis) {
    int raw[3];
    read(sensor, raw[X_AXIS], raw[Y_AXIS], raw[Z_AXIS]);
    return isAxis(axis) ? raw[axis] : 0;
}

void CurieIMUClass::readScaled(Sensor &sensor, float &x, float &y, float &z) {
    int raw[3];
    read(sensor, raw[X_AXIS], raw[Y_AXIS], raw[Z_AXIS]);
    x = sensor.scale(raw[X_AXIS]), y = sensor.scale(raw[Y_AXIS]), z = sensor.scale(raw[Z_AXIS]);
}
