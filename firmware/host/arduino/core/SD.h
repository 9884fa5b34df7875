#pragma once

#include "SdFat.h"

// It is each file's own, so that a library which defines SD for SdFat still links.
static SdFat SD __attribute__((unused));
