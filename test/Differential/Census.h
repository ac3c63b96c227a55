// The types of the expressions that have been compared, in all of the program's files.
#pragma once

#include <set>
#include <typeindex>

namespace test::trees {

inline std::set<std::type_index>& comparedTypes() {
  static std::set<std::type_index> types;
  return types;
}

}  // namespace test::trees
