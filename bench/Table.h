// The table of workloads: one row a line, with the columns name, op, type, shape and axes.
#pragma once

#include <cstddef>
#include <istream>
#include <string>
#include <vector>

namespace bench {

using Index = std::ptrdiff_t;

struct Workload {
  std::string name;
  std::string op;
  std::string type;
  std::vector<Index> shape;
  std::vector<Index> axes;

  Index size() const;
};

// Throws std::runtime_error, naming `source` and the line, for a table that it cannot read.
std::vector<Workload> readTable(std::istream& text, const std::string& source);

}  // namespace bench
