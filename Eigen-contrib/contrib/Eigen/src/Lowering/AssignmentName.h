// A short name for an assignment, for profilers and the log of plans: "sqrt sum square -> (2)". It lists the operations
// from the outermost in, each once, and is read off the name of the expression's type.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

#include "../Runtime/AnyOf.h"
#include "Shape.h"

// g++ leaves the namespace of the function out of the names of its arguments, so this one holds no types.
namespace Eigen::internal::gpu::names {

template <typename... Exprs>
const char* of() {
  return __PRETTY_FUNCTION__;
}

}  // namespace Eigen::internal::gpu::names

namespace Eigen::internal::gpu {

// The operation that one identifier stands for, if any.
EIGEN_GPU_COLD inline std::string operationNamed(std::string_view word) {
  static constexpr std::string_view kForms[][2] = {{"scalar_", "_op"}, {"Tensor", "Op"}, {"", "Reducer"}, {"", "Op"}};
  // These hold a functor or a reducer that names them, or they change no value.
  static constexpr std::string_view kSilent[] = {"Cwise", "Reduc", "Reshaping", "ForcedEval"};
  static constexpr std::string_view kOurs[][2] = {{"RestoreOp", "spread"},
                                                  {"Moments", "variance"},
                                                  {"EuclideanNorm", "norm"},
                                                  {"Normalise", "softmax"},
                                                  {"SumOfExponentials", "logsumexp"}};
  for (const auto& ours : kOurs) {
    if (word == ours[0]) return std::string(ours[1]);
  }
  for (const auto& form : kForms) {
    const std::size_t around = form[0].size() + form[1].size();
    if (word.size() <= around || word.rfind(form[0], 0) != 0 || word.substr(word.size() - form[1].size()) != form[1]) {
      continue;
    }
    std::string name(word.substr(form[0].size(), word.size() - around));
    const auto occurs = [&](std::string_view part) { return name.find(part) != std::string::npos; };
    if (anyOf(kSilent, occurs)) return {};
    name[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(name[0])));
    return name;
  }
  return {};
}

EIGEN_GPU_COLD inline std::string operationsIn(std::string_view type) {
  const auto inWord = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  std::vector<std::string> seen;
  std::string names;
  for (std::size_t begin = 0, end = 0; begin < type.size(); begin = ++end) {
    while (end < type.size() && inWord(type[end])) ++end;
    const std::string name = operationNamed(type.substr(begin, end - begin));
    if (name.empty() || std::count(seen.begin(), seen.end(), name) != 0) continue;
    seen.push_back(name);
    names += (names.empty() ? "" : " ") + name;
  }
  return names.empty() ? "assign" : names;
}

template <typename... Exprs>
const char* typeNameOf() {
  return names::of<Exprs...>();
}

EIGEN_GPU_COLD inline std::string nameOfAssignment(const char* type_name, const MessagePart& shape) {
  thread_local Table<std::string> known;
  std::string& operations = known[type_name];
  if (operations.empty()) operations = operationsIn(type_name);
  return operations + " -> " + shape.toString();
}

}  // namespace Eigen::internal::gpu
