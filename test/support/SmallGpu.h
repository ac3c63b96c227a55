// A device on the same stream that claims two multiprocessors and no cache, so that small tensors take the plans of
// large ones. With more multiprocessors, they take those that spread little work widely.
#pragma once

#include "GpuTest.h"

namespace test {

class SmallGpu : Eigen::GpuStreamDevice {
 public:
  explicit SmallGpu(const Eigen::GpuDevice& whole, int multiprocessors = 2)
      : GpuStreamDevice(&whole.stream()), properties_(GpuStreamDevice::deviceProperties()) {
    properties_.multiProcessorCount = multiprocessors;
    properties_.l2CacheSize = 0;
  }

  const Eigen::GpuDevice gpu{this};

 private:
  const gpuDeviceProp_t& deviceProperties() const override { return properties_; }

  gpuDeviceProp_t properties_;
};

}  // namespace test
