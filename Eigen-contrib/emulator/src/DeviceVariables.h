// A __device__ variable is one ordinary variable here, but each device must see its own. So those that the host has
// written are swapped whenever the work moves to another device.
#pragma once

#include <cstring>
#include <map>
#include <vector>

namespace Eigen::internal::emulator {

class DeviceVariables {
 public:
  // Call it before the first write.
  void track(char* variable, std::size_t bytes) {
    Bytes& initial = variables_[variable].initial;
    if (bytes > initial.size()) initial.insert(initial.end(), variable + initial.size(), variable + bytes);
  }

  void switchTo(int device) {
    if (device == current_) return;
    for (auto& [address, variable] : variables_) {
      variable.saved[current_].assign(address, address + variable.initial.size());
      std::memcpy(address, variable.initial.data(), variable.initial.size());
      const Bytes& own = variable.saved[device];
      if (!own.empty()) std::memcpy(address, own.data(), own.size());
    }
    current_ = device;
  }

  void reset(int device) {
    switchTo(device);
    for (auto& [address, variable] : variables_) std::memcpy(address, variable.initial.data(), variable.initial.size());
  }

 private:
  using Bytes = std::vector<char>;

  struct Variable {
    Bytes initial;
    std::map<int, Bytes> saved;  // by device
  };

  std::map<char*, Variable> variables_;
  int current_ = 0;
};

}  // namespace Eigen::internal::emulator
