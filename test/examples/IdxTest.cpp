// The demo's reader of data sets.
#include <examples/nearest_mean/Idx.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>
#include <zlib.h>

#include <fstream>

namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

const std::string kImages = "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\3abcdef"s;
const std::string kLabels = "\0\0\x08\1\0\0\0\2\1\0"s;

class Idx : public testing::Test {
 protected:
  Idx() {
    fs::create_directories(folder);
    write("train-images-idx3-ubyte", kImages);
    write("train-labels.idx1-ubyte", kLabels);
    writeZipped("t10k-images-idx3-ubyte.gz", kImages);
    writeZipped("emnist-test-labels-idx1-ubyte.gz", kLabels);
  }
  ~Idx() override { fs::remove_all(folder); }

  void write(const char* name, const std::string& bytes) const { std::ofstream(folder / name) << bytes; }

  void writeZipped(const char* name, const std::string& bytes) const {
    gzFile file = gzopen((folder / name).c_str(), "wb");
    gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(file);
  }

  void expectRefused(const std::string& words) const {
    EXPECT_THAT([&] { idx::readDataSet(folder); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(words)));
  }

  fs::path folder = fs::temp_directory_path() / ("idx-test-" + std::to_string(getpid()));
};

TEST_F(Idx, ReadsPlainAndGzippedFilesUnderTheUsualNames) {
  writeZipped("train-images-idx3-ubyte.gz", kImages);
  const idx::DataSet set = idx::readDataSet(folder);
  EXPECT_EQ(set.train.count, 2);
  EXPECT_EQ(set.test.pixels, 3);
  EXPECT_THAT(set.test.data, testing::ElementsAre('a', 'b', 'c', 'd', 'e', 'f'));
  EXPECT_THAT(set.train.labels, testing::ElementsAre(1, 0));
}

TEST_F(Idx, PassesOverTheFilesThatADownloadLeavesBehind) {
  write("t10k-images-idx3-ubyte.gz.md5", "a checksum");
  write("t10k-images-idx3-ubyte.gz:Zone.Identifier", "[ZoneTransfer]");
  write("train-images-idx3-ubyte.sha256", "a checksum");
  write("._train-images-idx3-ubyte", "a resource fork");
  writeZipped("train-labels-idx1-ubyte.gz", kLabels);
  fs::rename(folder / "train-images-idx3-ubyte", folder / "TRAIN-IMAGES.IDX3-UBYTE");
  EXPECT_EQ(idx::readDataSet(folder).train.count, 2);

  write("other-train-labels-idx1-ubyte", kLabels);
  expectRefused("holds more than one data set");
}

TEST_F(Idx, NamesImagesOfAnotherShape) {
  write("train-images-idx3-ubyte",
        "\0\0\x08\3\0\0\0\2\0\0\0\3\0\0\0\1"
        "abcdef"s);
  expectRefused("training images of 3 x 1 pixels and test images of 1 x 3");
}

TEST_F(Idx, NamesAGzipWithoutItsLastBytesAtAnySize) {
  for (const unsigned pixels : {3U, (1U << 19) - 8, 1U << 19, (1U << 19) + 8}) {  // the second makes 1 MiB in all
    std::string images = kImages.substr(0, 12);
    for (const int shift : {24, 16, 8, 0}) images += static_cast<char>(pixels >> shift);
    images.append(std::size_t{2} * pixels, 'x');
    write("train-images-idx3-ubyte", images);
    const char* zipped = "t10k-images-idx3-ubyte.gz";
    writeZipped(zipped, images);
    EXPECT_EQ(idx::readDataSet(folder).test.pixels, pixels);
    fs::resize_file(folder / zipped, fs::file_size(folder / zipped) - 4);
    expectRefused("is truncated: its gzip stream ends early");
  }
}

// The end of this file is damaged, which only a reader that inflated it all would see.
TEST_F(Idx, StopsReadingWhereTheHeaderSays) {
  const char* zipped = "t10k-images-idx3-ubyte.gz";
  writeZipped(zipped, kImages + std::string(1 << 23, '\0'));
  fs::resize_file(folder / zipped, fs::file_size(folder / zipped) - 4);
  expectRefused("is too long: its header promises 6 bytes of data");
}

TEST_F(Idx, NamesAMissingFile) {
  fs::remove(folder / "train-labels.idx1-ubyte");
  expectRefused("has no file named like train-labels-idx1-ubyte");
}

TEST_F(Idx, NamesATruncatedFile) {
  fs::resize_file(folder / "t10k-images-idx3-ubyte.gz", 20);
  expectRefused("t10k-images-idx3-ubyte.gz is truncated");
  writeZipped("t10k-images-idx3-ubyte.gz", kImages);
  write("train-images-idx3-ubyte", kImages.substr(0, 20));
  expectRefused("train-images-idx3-ubyte is truncated: its header promises 6 bytes of data, and it has 4");
  write("train-images-idx3-ubyte", kImages.substr(0, 9));
  expectRefused("ends inside its header");
}

TEST_F(Idx, NamesAFileOfAnotherKind) {
  write("train-labels.idx1-ubyte", "<html>Not found</html>");
  expectRefused("is not an IDX file");
  write("train-labels.idx1-ubyte", kImages);
  expectRefused("has 6 labels for the 2 images");
}

}  // namespace
