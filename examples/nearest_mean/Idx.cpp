#include "Idx.h"

#include <zlib.h>

#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace idx {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, const std::string& fault) {
  throw std::runtime_error(path.string() + " " + fault);
}

// zlib passes a file that is not gzipped through as it is.
std::vector<std::uint8_t> readBytes(const fs::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), &gzclose);
  if (!file) fail(path, "cannot be opened");
  constexpr int kChunk = 1 << 20;
  std::vector<std::uint8_t> bytes;
  for (int got = kChunk; got == kChunk;) {
    const std::size_t before = bytes.size();
    bytes.resize(before + kChunk);
    got = gzread(file.get(), bytes.data() + before, kChunk);
    bytes.resize(before + static_cast<std::size_t>(std::max(got, 0)));
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_BUF_ERROR) fail(path, "is truncated: its gzip stream ends early");
  if (status != Z_OK) fail(path, "is damaged: its gzip stream cannot be read");
  return bytes;
}

struct Array {
  std::size_t items;  // along the first axis
  std::vector<std::uint8_t> data;
};

// The header is two zero bytes, the type, the rank, and then each extent in four bytes, high byte first.
Array readArray(const fs::path& path) {
  constexpr std::uint8_t kUnsignedByte = 0x08;
  std::vector<std::uint8_t> bytes = readBytes(path);
  if (bytes.size() < 4) fail(path, "is truncated: it ends inside its header");
  if (bytes[0] != 0 || bytes[1] != 0 || bytes[3] == 0) fail(path, "is not an IDX file");
  if (bytes[2] != kUnsignedByte) fail(path, "holds IDX type " + std::to_string(bytes[2]) + ", not unsigned bytes (8)");
  const std::size_t header = 4 + std::size_t{4} * bytes[3];
  if (bytes.size() < header) fail(path, "is truncated: it ends inside its header");

  std::size_t items = 0;
  std::size_t size = 1;
  for (std::size_t at = 4; at < header; at += 4) {
    std::size_t extent = 0;
    for (std::size_t i = at; i < at + 4; ++i) extent = extent << 8 | bytes[i];
    if (at == 4) items = extent;
    if (__builtin_mul_overflow(size, extent, &size)) fail(path, "is damaged: its header gives an impossible size");
  }
  if (size == 0) fail(path, "holds no data");
  const std::size_t present = bytes.size() - header;
  if (present != size) {
    fail(path, std::string(present < size ? "is truncated" : "is too long") + ": its header promises " +
                   std::to_string(size) + " bytes of data, and it has " + std::to_string(present));
  }
  bytes.erase(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(header));
  return {items, std::move(bytes)};
}

// A file and its gzipped twin count as one.
fs::path findFile(const fs::path& folder, const std::vector<std::string>& parts, const std::string& kind) {
  std::map<std::string, fs::path> matches;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    const auto has = [&](const std::string& word) { return name.find(word) != std::string::npos; };
    if (entry.is_directory() || name.front() == '.' || !has(kind) || std::none_of(parts.begin(), parts.end(), has)) {
      continue;
    }
    const bool zipped = entry.path().extension() == ".gz";
    fs::path& match = matches[zipped ? entry.path().stem().string() : name];
    if (match.empty() || !zipped) match = entry.path();
  }
  if (matches.empty()) {
    fail(folder, "has no file named like " + parts.front() + "-" + kind + (kind == "images" ? "-idx3" : "-idx1") +
                     "-ubyte, with or without .gz");
  }
  if (matches.size() > 1) {
    fail(folder, "holds more than one data set: " + matches.begin()->first + " and " + matches.rbegin()->first);
  }
  return matches.begin()->second;
}

Images readImages(const fs::path& folder, const std::vector<std::string>& parts) {
  const fs::path image_file = findFile(folder, parts, "images");
  const fs::path label_file = findFile(folder, parts, "labels");
  Array images = readArray(image_file);
  Array labels = readArray(label_file);
  if (labels.data.size() != images.items) {
    fail(label_file, "has " + std::to_string(labels.data.size()) + " labels for the " + std::to_string(images.items) +
                         " images of " + image_file.string());
  }
  const auto count = static_cast<std::ptrdiff_t>(images.items);
  const auto pixels = static_cast<std::ptrdiff_t>(images.data.size()) / count;
  return {count, pixels, std::move(images.data), std::move(labels.data)};
}

}  // namespace

DataSet readDataSet(const fs::path& folder) {
  if (!fs::is_directory(folder)) fail(folder, "is not a folder");
  DataSet set{readImages(folder, {"train"}), readImages(folder, {"t10k", "test"})};
  if (set.train.pixels != set.test.pixels) {
    fail(folder, "has training images of " + std::to_string(set.train.pixels) + " pixels and test images of " +
                     std::to_string(set.test.pixels));
  }
  return set;
}

}  // namespace idx
