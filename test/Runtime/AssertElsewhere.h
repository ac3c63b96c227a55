// Launches that fail an assertion from other translation units.
#pragma once

#include <contrib/Eigen/Tensor>

void failInOtherUnit(const Eigen::GpuDevice& gpu, int value);
__attribute__((visibility("default"))) void failInSharedLibrary(const Eigen::GpuDevice& gpu, int value);
