#include "Idx.h"

#include <zlib.h>

#include <algorithm>
#include <map>
#include <memory>
#include <regex>
#include <stdexcept>
#include <string>

namespace idx {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, const std::string& fault) {
  throw std::runtime_error(path.string() + " " + fault);
}

// zlib passes a file that is not gzipped through as it is.
class Reader {
 public:
  explicit Reader(const fs::path& path) : path_(path), file_(gzopen(path.c_str(), "rb"), &gzclose) {
    if (!file_) fail(path, "cannot be opened");
  }

  // Fewer at the end. Memory is taken as they come, since a header may promise any number.
  std::vector<std::uint8_t> read(std::size_t count) {
    constexpr std::size_t kChunk = 1 << 20;
    std::vector<std::uint8_t> bytes;
    while (bytes.size() < count) {
      const std::size_t before = bytes.size(), wanted = std::min(count - before, kChunk);
      bytes.resize(before + wanted);
      bytes.resize(before + gzfread(bytes.data() + before, 1, wanted, file_.get()));
      if (bytes.size() < before + wanted) break;
    }
    requireIntact();
    if (bytes.size() <
        count) {  // where its buffer and the file end together, zlib misses a cut unless it is asked again
      gzclearerr(file_.get());
      gzgetc(file_.get());
      requireIntact();
    }
    return bytes;
  }

  std::vector<std::uint8_t> readHeader(std::size_t count) {
    std::vector<std::uint8_t> bytes = read(count);
    if (bytes.size() < count) fail(path_, "is truncated: it ends inside its header");
    return bytes;
  }

 private:
  void requireIntact() const {
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_BUF_ERROR) fail(path_, "is truncated: its gzip stream ends early");
    if (status != Z_OK) fail(path_, "is damaged: its gzip stream cannot be read");
  }

  fs::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

// The header is two zero bytes, the type, the rank, and then each extent in four bytes, high byte first.
class Array {
 public:
  explicit Array(const fs::path& file) : path(file), reader_(file) {
    constexpr std::uint8_t kUnsignedByte = 0x08;
    const std::vector<std::uint8_t> magic = reader_.readHeader(4);
    if (magic[0] != 0 || magic[1] != 0 || magic[3] == 0) fail(path, "is not an IDX file");
    if (magic[2] != kUnsignedByte)
      fail(path, "holds IDX type " + std::to_string(magic[2]) + ", not unsigned bytes (8)");
    for (int axis = 0; axis < magic[3]; ++axis) {
      std::size_t& extent = extents.emplace_back();
      for (const std::uint8_t byte : reader_.readHeader(4)) extent = extent << 8 | byte;
      if (__builtin_mul_overflow(size, extent, &size)) fail(path, "is damaged: its header gives an impossible size");
    }
    if (size == 0) fail(path, "holds no data");
  }

  std::string shapeOfItem() const {
    std::string text;
    for (std::size_t axis = 1; axis < extents.size(); ++axis)
      text += (axis > 1 ? " x " : "") + std::to_string(extents[axis]);
    return text.empty() ? "1" : text;
  }

  std::vector<std::uint8_t> readData() {
    std::vector<std::uint8_t> data = reader_.read(size + 1);
    const std::string promise = ": its header promises " + std::to_string(size) + " bytes of data, and it has ";
    if (data.size() < size) fail(path, "is truncated" + promise + std::to_string(data.size()));
    if (data.size() > size) fail(path, "is too long" + promise + "more");
    return data;
  }

  const fs::path path;
  std::vector<std::size_t> extents;
  std::size_t size = 1;

 private:
  Reader reader_;
};

// A file and its gzipped twin count as one, however each spells its name. Checksums and the like end in other ways.
fs::path findFile(const fs::path& folder, const std::string& parts, const std::string& kind) {
  const std::regex pattern("(?!\\.)((?=.*(?:" + parts + ")).*" + kind + "[-_a-z0-9]*(?:\\.idx[-_a-z0-9]*)?)(\\.gz)?");
  std::map<std::string, fs::path> matches;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::string name = entry.path().filename().string();
    std::transform(name.begin(), name.end(), name.begin(), [](unsigned char c) { return std::tolower(c); });
    std::smatch found;
    if (entry.is_directory() || !std::regex_match(name, found, pattern)) continue;
    fs::path& match = matches[std::regex_replace(found.str(1), std::regex("[._]"), "-")];
    if (match.empty() || !found[2].matched) match = entry.path();
  }
  if (matches.empty()) {
    fail(folder, "has no file named like " + parts.substr(0, parts.find('|')) + "-" + kind +
                     (kind == "images" ? "-idx3" : "-idx1") + "-ubyte, with or without .gz");
  }
  if (matches.size() > 1) {
    fail(folder, "holds more than one data set: " + matches.begin()->second.filename().string() + " and " +
                     matches.rbegin()->second.filename().string());
  }
  return matches.begin()->second;
}

// Its headers are compared before any data is read.
struct Part {
  Part(const fs::path& folder, const std::string& names)
      : images(findFile(folder, names, "images")), labels(findFile(folder, names, "labels")) {
    if (labels.size != images.extents[0]) {
      fail(labels.path, "has " + std::to_string(labels.size) + " labels for the " + std::to_string(images.extents[0]) +
                            " images of " + images.path.string());
    }
  }

  Images read() {
    return {static_cast<std::ptrdiff_t>(labels.size), static_cast<std::ptrdiff_t>(images.size / labels.size),
            images.readData(), labels.readData()};
  }

  Array images, labels;
};

}  // namespace

DataSet readDataSet(const fs::path& folder) {
  if (!fs::is_directory(folder)) fail(folder, "is not a folder");
  Part train(folder, "train"), test(folder, "t10k|test");
  if (train.images.shapeOfItem() != test.images.shapeOfItem()) {
    fail(folder, "has training images of " + train.images.shapeOfItem() + " pixels and test images of " +
                     test.images.shapeOfItem());
  }
  return {train.read(), test.read()};
}

}  // namespace idx
