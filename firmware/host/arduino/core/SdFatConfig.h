// The Arduino IDE adds an include for each of SdFat's headers. What this one declares is absent.
#pragma once

#include "SdFat.h"
