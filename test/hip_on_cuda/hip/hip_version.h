// CUDA's last-error slot and pointer attributes behave as HIP's do from this version on.
#pragma once

#define HIP_VERSION_MAJOR 7
