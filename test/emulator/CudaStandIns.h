// What a test sees of the stand-ins for NVIDIA's libraries, by the names of their functions.
#pragma once

#include <map>
#include <string>

namespace stand_ins {

inline std::map<std::string, int> calls;
inline std::map<std::string, int> statuses;  // that they return in place of working

// Of cuDNN.
inline int live_descriptors = 0;
inline int minor_version = 19;

}  // namespace stand_ins
