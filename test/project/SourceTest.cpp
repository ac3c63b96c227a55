// Rules that hold for the text of the library and of the manual.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <set>
#include <sstream>

namespace {

namespace fs = std::filesystem;
using testing::IsEmpty;
using testing::SizeIs;

const fs::path kRoot = EIGEN_CONTRIB_ROOT;
const fs::path kSources = "Eigen-contrib/contrib/Eigen/src";

std::string textOf(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<fs::path> filesUnder(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(kRoot / folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

std::string without(const std::string& text, const std::string& pattern) {
  return std::regex_replace(text, std::regex(pattern), " ");
}

// The calls, launches and assertions in `source` whose failure would not reach the check macro.
std::vector<std::string> waysRoundTheMacro(const std::string& file, const std::string& source) {
  std::string code = without(source, R"re(//[^\n]*|"([^"\\\n]|\\.)*")re");
  code = std::regex_replace(code, std::regex(R"(EIGEN_GPU_VENDOR\((\w+)\))"), "cuda$1");
  code = without(code, R"(EIGEN_GPU_TRY(_IN\(\s*&?\w+,|\()\s*gpu\w+\()");
  code = without(code, R"((gpuError_t|const char\*|T\*) gpu\w+\()");  // definitions
  code = without(code, R"((gpu|cuda)GetError(Name|String)\()");       // these cannot fail
  if (file == "GpuApi.h") {
    code = without(code, R"(EIGEN_GPU_FORWARD\(\s*(cuda\w+|(internal::gpu::)?(query\w+|takeLastError))\()");
  }
  if (file == "GpuTypes.h") code = without(code, R"(static_cast<void>\(takeLastError\()");
  // These hand each code to their caller, which is held to the rule in their place.
  if (file == "Queries.h") {
    code = without(code, R"((status =|return) (cuda|hip|query)\w+\(|gpuError_t query\w+\(|<void>\(hipGetLastError\()");
  }
  if (file == "Behaviour.h") code = without(code, R"((cuda|hip)(Get|PeekAt)LastError\(|Error_t takeLastError\()");
  if (file == "Collectives.h") {
    code = without(code, R"(ncclGetErrorString\()");
    code = std::regex_replace(code, std::regex(R"((return|asked =) EIGEN_GPU_FORWARD_COLLECTIVE\(nccl)"), " ");
    code = std::regex_replace(code, std::regex(R"(EIGEN_GPU_FORWARD_COLLECTIVE\((nccl\w+),)"), "$1(");
  }
  // What fails here stays in the last-error slot, which GpuRuntime.h checks next.
  if (file == "KernelCall.h") code = without(code, R"(<<<|cudaLaunchKernelExC\()");

  const std::regex suspect(
      R"(\b((gpu|cuda|cu|hip|nccl|query)[A-Z]\w*|takeLastError)\s*\(|<<<|\b(eigen_|gpu_)?assert\s*\(|\b__trap\b)");
  return {std::sregex_token_iterator(code.begin(), code.end(), suspect), {}};
}

TEST(Source, NothingGoesRoundTheMacro) {
  ASSERT_GT(filesUnder("Eigen-contrib/contrib").size(), 30U);
  for (const fs::path& file : filesUnder("Eigen-contrib/contrib")) {
    EXPECT_THAT(waysRoundTheMacro(file.filename(), textOf(file)), IsEmpty()) << file;
  }
}

TEST(Source, WhatIsPlantedIsFound) {
  for (const char* file : {"Runtime/Device/TensorDeviceGpu.h", "Runtime/Vendor/GpuApi.h",
                           "Runtime/Vendor/Hip/Queries.h", "Runtime/Vendor/Collectives.h", "Kernels/Elementwise.h"}) {
    const fs::path path = kRoot / kSources / file;
    for (const char* planted :
         {"cudaMemset(p, 0, 4);", "gpuFree(p);", "if (gpuFree(p) != gpuSuccess) return;", "EIGEN_GPU_TRY(cudaFree(p));",
          "hipFree(p);", "EIGEN_GPU_VENDOR(Free)(p);", "queryPointer(&info, p);", "k<<<1, 1>>>();", "assert(n > 0);",
          "eigen_assert(ok);", "ncclGroupEnd();", "gpuCommSettle(comm);"}) {
      EXPECT_THAT(waysRoundTheMacro(path.filename(), textOf(path) + planted), SizeIs(1)) << planted << " in " << file;
    }
  }
}

// The folder of the library that holds a file. Each operation's counts as one.
fs::path folderOf(const fs::path& file) {
  const fs::path within = file.lexically_relative(kRoot / kSources);
  return *within.begin() == "Ops" ? "Ops" / *std::next(within.begin()) : *within.begin();
}

TEST(Source, IncludesPointOneWayAndNoOperationIncludesAnother) {
  const std::vector<fs::path> layers = {"Runtime", "Primitives", "Expr",  "Kernels", "Lowering",
                                        "Ops",     "Containers", "Eager", "Interop"};
  const auto layerOf = [&](const fs::path& folder) {
    return std::find(layers.begin(), layers.end(), *folder.begin()) - layers.begin();
  };
  const std::regex include(R"re(#include "([^"]+)")re");
  int includes = 0;
  for (const fs::path& file : filesUnder(kSources)) {
    const fs::path own = folderOf(file);
    ASSERT_LT(layerOf(own), layerOf("none")) << file;
    const std::string text = textOf(file);
    for (std::sregex_token_iterator name(text.begin(), text.end(), include, 1), end; name != end; ++name, ++includes) {
      const fs::path other = folderOf((file.parent_path() / name->str()).lexically_normal());
      EXPECT_TRUE(other == own || layerOf(other) < layerOf(own)) << file << " includes " << *name;
    }
    if (layerOf(own) < layerOf("Lowering")) {
      EXPECT_FALSE(std::regex_search(text, std::regex("#include <(unsupported/)?Eigen"))) << file;
    }
  }
  EXPECT_GT(includes, 100);
}

TEST(Source, VendorNamesStayInRuntime) {
  const std::regex vendor(
      R"(\b(cuda|hip|nccl)[A-Z]|__CUDA_ARCH__|__HIP|_HIP\b|EIGEN_GPU_VENDOR|amdgcn|__shfl|\bwarpSize\b)");
  for (const fs::path& file : filesUnder(kSources)) {
    EXPECT_TRUE(folderOf(file) == "Runtime" || !std::regex_search(textOf(file), vendor)) << file;
  }
}

TEST(Source, EachOperationIsRegisteredOnce) {
  const std::string header = textOf(kRoot / kSources / "../Tensor");
  for (const auto& folder : fs::directory_iterator(kRoot / kSources / "Ops")) {
    const std::regex include("#include \"src/Ops/" + folder.path().filename().string() + "/");
    EXPECT_EQ(std::distance(std::sregex_iterator(header.begin(), header.end(), include), {}), 1) << folder.path();
  }
}

// Indentation and comments aside, so that a page may quote the inside of a function.
TEST(Manual, EveryExampleIsPartOfAProgramThatIsBuilt) {
  std::string programs;
  for (const fs::path& file : filesUnder("examples")) programs += textOf(file);
  for (const fs::path& file : filesUnder("test")) programs += textOf(file);
  const std::string layout = R"((\s|//[^\n]*)+)";
  programs = without(programs, layout);

  std::vector<fs::path> pages = filesUnder("doc");
  pages.insert(pages.end(), {kRoot / "README.md", kRoot / "CONTRIBUTING.md"});
  int examples = 0;
  for (const fs::path& page : pages) {
    const std::string text = textOf(page);
    const std::string fence = "```cpp\n";
    for (auto at = text.find(fence); at != std::string::npos; at = text.find(fence, at), ++examples) {
      at += fence.size();
      const std::string example = text.substr(at, text.find("\n```", at) - at);
      EXPECT_NE(programs.find(without("\n" + example + "\n", layout)), std::string::npos) << page << ":\n" << example;
    }
  }
  EXPECT_GT(examples, 0);
}

// A comment is no use. The other macros that the headers leave defined are their own business.
TEST(Manual, EveryMacroAndSettingThatItNamesIsUsedByATest) {
  std::string programs;
  for (const fs::path& file : filesUnder("test")) {
    const bool is_cmake = file.extension() == ".cmake" || file.filename() == "CMakeLists.txt";
    if (file.filename() != "SourceTest.cpp") programs += without(textOf(file), is_cmake ? "#[^\n]*" : "//[^\n]*");
  }
  const std::regex macro(R"((EIGEN|LAUNCH)_GPU_\w+)");
  const auto namesIn = [&](const std::string& text) {
    return std::set<std::string>(std::sregex_token_iterator(text.begin(), text.end(), macro), {});
  };
  const std::set<std::string> used = namesIn(programs);
  ASSERT_THAT(namesIn(textOf(kRoot / "doc/errors.md")), testing::Not(IsEmpty()));
  for (const fs::path& page : filesUnder("doc")) {
    if (page.extension() != ".md" || page.stem() == "architecture") continue;
    for (const std::string& name : namesIn(textOf(page))) EXPECT_EQ(used.count(name), 1U) << name << " in " << page;
  }
}

}  // namespace
