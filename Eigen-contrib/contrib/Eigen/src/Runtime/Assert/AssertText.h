// Turns an assertion's condition and values into text.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <string>
#include <vector>

#include "../Errors/GpuError.h"
#include "AssertRecord.h"

namespace Eigen::internal::gpu {

// The shortest text that reads back as the same number.
inline std::string formatReal(double value, bool single) {
  char text[32];
  for (int digits = 6; digits <= 17; ++digits) {
    std::snprintf(text, sizeof text, "%.*g", digits, value);
    if (single ? std::strtof(text, nullptr) == static_cast<float>(value) : std::strtod(text, nullptr) == value) break;
  }
  return std::strcmp(text, "-nan") == 0 ? "nan" : text;
}

inline std::string toString(const AssertedScalar& scalar) {
  switch (scalar.kind) {
    case AssertedScalar::Bool:
      return scalar.integer != 0 ? "true" : "false";
    case AssertedScalar::Signed:
      return std::to_string(static_cast<std::int64_t>(scalar.integer));
    case AssertedScalar::Unsigned:
      return std::to_string(scalar.integer);
    case AssertedScalar::Float:
    case AssertedScalar::Double:
      return formatReal(scalar.real, scalar.kind == AssertedScalar::Float);
    case AssertedScalar::Pointer: {
      char text[24];
      std::snprintf(text, sizeof text, "0x%" PRIx64, scalar.integer);
      return text;
    }
    default:
      return "?";
  }
}

EIGEN_GPU_COLD inline std::string formatArgument(const AssertedValues& values, int argument) {
  const int kept = std::min(values.count, kMaxAssertedScalars);
  std::string text;
  int parts = 0;
  for (int i = 0; i < kept; ++i) {
    if (values.scalars[i].argument == argument) text += (parts++ == 0 ? "" : ", ") + toString(values.scalars[i]);
  }
  const bool cut = values.count > kept && argument >= values.scalars[kept - 1].argument;
  if (cut && parts == 0) return "...";
  return parts == 1 ? text : "(" + text + (cut ? ", ...)" : ")");
}

// The positions of the commas that part the arguments in `text`. With `in_templates`, a comma between a `<` that
// touches a name and the next `>` is taken to belong to a template.
inline std::vector<std::size_t> partingCommas(const std::string& text, bool in_templates) {
  std::vector<std::size_t> commas;
  int brackets = 0;
  int angles = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const char before = i == 0 ? ' ' : text[i - 1];
    if (c == '"' || (c == '\'' && std::isalnum(static_cast<unsigned char>(before)) == 0)) {
      for (++i; i < text.size() && text[i] != c; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (c == '(' || c == '[' || c == '{') {
      ++brackets;
    } else if (c == ')' || c == ']' || c == '}') {
      --brackets;
    } else if (brackets == 0) {
      if (c == '<' && in_templates && before != ' ' && before != '<') ++angles;
      if (c == '>' && angles > 0 && before != '-') --angles;
      if (c == ',' && angles == 0) commas.push_back(i);
    }
  }
  return commas;
}

// The preprocessor cannot tell a template's comma from an argument's, so the text arrives whole and is split here.
EIGEN_GPU_COLD inline void describeCondition(const AssertRecord& record, ErrorDetails& details) {
  const std::string text = record.text;
  const auto arguments = static_cast<std::size_t>(record.values.arguments);
  std::vector<std::size_t> commas = partingCommas(text, true);
  if (commas.size() != arguments) commas = partingCommas(text, false);
  if (commas.size() > arguments) commas.erase(commas.begin(), commas.end() - record.values.arguments);
  commas.push_back(text.size());

  details.condition = text.substr(0, commas.front());
  for (std::size_t i = 0; i < arguments; ++i) {
    std::string name = i + 1 < commas.size() ? text.substr(commas[i] + 1, commas[i + 1] - commas[i] - 1) : "?";
    name.erase(0, name.find_first_not_of(' '));
    details.values.push_back({name, formatArgument(record.values, static_cast<int>(i))});
  }
}

}  // namespace Eigen::internal::gpu
