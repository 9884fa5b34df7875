#pragma once

#include "SerialFlash.h"
