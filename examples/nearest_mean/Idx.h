// Reads data sets in the IDX format of MNIST, gzipped or not. Faults are thrown as std::runtime_error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace idx {

// Labelled images of one byte a pixel.
struct Images {
  std::ptrdiff_t count = 0;
  std::ptrdiff_t pixels = 0;  // in each
  std::vector<std::uint8_t> data;
  std::vector<std::uint8_t> labels;
};

struct DataSet {
  Images train;
  Images test;
};

// Finds the four files by the words in their names: "train", or "t10k" or "test", and "images" or "labels".
DataSet readDataSet(const std::filesystem::path& folder);

}  // namespace idx
