// As in a framework's headers, the device is only declared.
#pragma once

#include <functional>

namespace Eigen {
struct GpuDevice;
}

constexpr int kRows = 24;
constexpr int kColumns = 40;

// From kRows x kColumns inputs to kRows outputs, all on the host.
void runModel(const Eigen::GpuDevice& device, const float* inputs, float* outputs);

// Returns whether all that was allocated has been given back.
bool withArenaDevice(const std::function<void(const Eigen::GpuDevice&)>& use);
