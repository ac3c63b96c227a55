#include "Table.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <numeric>
#include <set>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr Index kMostElements = Index{1} << 48;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);) {
    part.erase(part.find_last_not_of(" \r\"") + 1);
    parts.push_back(part.erase(0, part.find_first_not_of(" \"")));
  }
  return parts;
}

std::vector<Index> readNumbers(const std::string& text, char separator, const char* column, const char* example) {
  std::vector<Index> numbers;
  for (const std::string& part : split(text, separator)) {
    Index number = -1;
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), number);
    if (error != std::errc() || end != part.data() + part.size() || number < 0) {
      throw std::runtime_error(std::string(column) + " \"" + text + "\" should look like " + example);
    }
    numbers.push_back(number);
  }
  return numbers;
}

Workload readRow(const std::vector<std::string>& header, const std::vector<std::string>& cells) {
  const auto cell = [&](const std::string& column) {
    const auto place = static_cast<std::size_t>(std::find(header.begin(), header.end(), column) - header.begin());
    if (place == header.size()) throw std::runtime_error("the header has no tab-separated column \"" + column + "\"");
    if (place >= cells.size() || cells[place].empty()) throw std::runtime_error("there is no " + column);
    return cells[place];
  };
  Workload row{cell("name"), cell("op"), cell("type"), readNumbers(cell("shape"), 'x', "the shape", "8x16x32"), {}};
  if (cell("axes") != "-") row.axes = readNumbers(cell("axes"), ',', "the axes", "0,2 or -");

  Index size = 1;
  for (const Index extent : row.shape) {
    if (extent == 0 || extent > kMostElements / size) throw std::runtime_error("the shape is empty or too large");
    size *= extent;
  }
  const std::set<Index> distinct(row.axes.begin(), row.axes.end());
  if (distinct.size() != row.axes.size() || (!distinct.empty() && *distinct.rbegin() >= Index(row.shape.size()))) {
    throw std::runtime_error("the axes " + cell("axes") + " are not different axes of the shape " + cell("shape"));
  }
  return row;
}

}  // namespace

Index Workload::size() const { return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>()); }

std::vector<Workload> readTable(std::istream& text, const std::string& source) {
  const std::string byte_order_mark = "\xEF\xBB\xBF";
  std::vector<std::string> header;
  std::vector<Workload> rows;
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    if (++number == 1 && line.rfind(byte_order_mark, 0) == 0) line.erase(0, byte_order_mark.size());
    if (line.find_first_not_of(" \t\r") == std::string::npos || line.front() == '#') continue;
    try {
      if (header.empty()) {
        header = split(line, '\t');
      } else {
        rows.push_back(readRow(header, split(line, '\t')));
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(source + ":" + std::to_string(number) + ": " + error.what());
    }
  }
  if (rows.empty()) throw std::runtime_error(source + " has no workloads under a header line");
  return rows;
}

}  // namespace bench
