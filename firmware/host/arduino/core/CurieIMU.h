// An Arduino 101's own motion sensor, a BMI160, which feels the motion of --stimulus.
// Its detectors of taps, steps and shocks are absent, so a sketch that uses them does not build.
#pragma once

#include "Arduino.h"

enum CurieIMUAxis { X_AXIS, Y_AXIS, Z_AXIS };
enum CurieIMUSensor { GYRO = 1, ACCEL = 2 };

class CurieIMUClass {
public:
    bool begin(unsigned sensors = GYRO | ACCEL);
    void end() { begun = false; }
    bool testConnection() { return transfer(1), true; }
    uint8_t getDeviceID() { return transfer(1), 0xD1; }
    bool dataReady(unsigned sensors = GYRO | ACCEL);

    float getAccelerometerRate() { return accelerometer.rate; }
    void setAccelerometerRate(float hertz) { accelerometer.rate = stepUp(hertz, 12.5, 1600); }
    int getAccelerometerRange() { return accelerometer.range; }
    void setAccelerometerRange(int g) { accelerometer.range = stepUp(g, 2, 16); }
    int getGyroRate() { return gyro.rate; }
    void setGyroRate(int hertz) { gyro.rate = stepUp(hertz, 25, 3200); }
    int getGyroRange() { return gyro.range; }
    // This one alone rounds down.
    void setGyroRange(int degreesASecond) { gyro.range = stepUp(degreesASecond + 1.0, 250, 4000) / 2; }

    // The accelerometer's offsets are in thousandths of g, and the gyro's in degrees a second.
    void autoCalibrateAccelerometerOffset(int axis, int target);
    float getAccelerometerOffset(int axis) { return isAxis(axis) ? accelerometer.offsets[axis] * 1000 : -1; }
    void setAccelerometerOffset(int axis, float offset) { setOffset(accelerometer, axis, offset / 1000.0); }
    void noAccelerometerOffset() { accelerometer.offsetsApply = false; }
    bool accelerometerOffsetEnabled() { return accelerometer.offsetsApply; }
    void autoCalibrateGyroOffset();
    float getGyroOffset(int axis) { return isAxis(axis) ? gyro.offsets[axis] : -1; }
    void setGyroOffset(int axis, float offset) { setOffset(gyro, axis, offset); }
    void noGyroOffset() { gyro.offsetsApply = false; }
    bool gyroOffsetEnabled() { return gyro.offsetsApply; }

    int readAccelerometer(int axis) { return read(accelerometer, axis); }
    int readGyro(int axis) { return read(gyro, axis); }
    float readAccelerometerScaled(int axis) { return accelerometer.scale(readAccelerometer(axis)); }
    float readGyroScaled(int axis) { return gyro.scale(readGyro(axis)); }
    void readAccelerometer(int &x, int &y, int &z) { read(accelerometer, x, y, z); }
    void readGyro(int &x, int &y, int &z) { read(gyro, x, y, z); }
    void readAccelerometerScaled(float &x, float &y, float &z) { readScaled(accelerometer, x, y, z); }
    void readGyroScaled(float &x, float &y, float &z) { readScaled(gyro, x, y, z); }
    void readMotionSensor(int &ax, int &ay, int &az, int &gx, int &gy, int &gz) { readGyro(gx, gy, gz), readAccelerometer(ax, ay, az); }
    void readMotionSensorScaled(float &ax, float &ay, float &az, float &gx, float &gy, float &gz) {
        readGyroScaled(gx, gy, gz), readAccelerometerScaled(ax, ay, az);
    }
    // 0 is 23 degrees Celsius.
    int readTemperature() { return transfer(2), 0; }

private:
    struct Sensor {
        bool on;
        int firstInMotion;  // of its three values
        double rate, range, offsetStep;
        int offsetLimit;  // in steps
        bool offsetsApply;
        double offsets[3];
        unsigned long sampledAt;  // in microseconds
        int16_t sample[3];

        float scale(int raw) const { return (raw + 0.5) * 2 * range / 0xFFFF; }
        unsigned long latestSampleTime() const;
    };

    static bool isAxis(int axis) { return axis >= X_AXIS && axis <= Z_AXIS; }
    static double stepUp(double wanted, double lowest, double highest);
    void transfer(int bytes);
    void setOffset(Sensor &sensor, int axis, double offset);
    void read(Sensor &sensor, int &x, int &y, int &z);
    int read(Sensor &sensor, int axis);
    void readScaled(Sensor &sensor, float &x, float &y, float &z);

    bool begun;
    Sensor accelerometer, gyro;
};

extern CurieIMUClass CurieIMU;
