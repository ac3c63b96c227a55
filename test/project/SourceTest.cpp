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
  for (const char* file : {"Runtime/Device/TensorDeviceGpu.h", "Runtime/Vendor/GpuApi.h", "Runtime/Vendor/Hip/Queries.h",
                           "Runtime/Vendor/Collectives.h", "Kernels/Elementwise.h"}) {
    const fs::path path = kRoot / "Eigen-contrib/contrib/Eigen/src" / file;
    for (const char* planted :
         {"cudaMemset(p, 0, 4);", "gpuFree(p);", "if (gpuFree(p) != gpuSuccess) return;", "EIGEN_GPU_TRY(cudaFree(p));",
          "hipFree(p);", "EIGEN_GPU_VENDOR(Free)(p);", "queryPointer(&info, p);", "k<<<1, 1>>>();", "assert(n > 0);",
          "eigen_assert(ok);", "ncclGroupEnd();", "gpuCommSettle(comm);"}) {
      EXPECT_THAT(waysRoundTheMacro(path.filename(), textOf(path) + planted), SizeIs(1)) << planted << " in " << file;
    }
  }
}

TEST(Source, IncludesPointOneWayAndVendorNamesStayInRuntime) {
  const std::vector<std::string> layers = {"Runtime",    "Primitives", "Kernels", "Lowering",
                                           "Operations", "Owners",     "Interop"};
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    std::string forbidden =
        layer == 0
            ? "EigenFrontEnd"
            : "\\b(cuda|hip|nccl)[A-Z]|__CUDA_ARCH__|__HIP|_HIP\\b|EIGEN_GPU_VENDOR|amdgcn|__shfl|\\bwarpSize\\b";
    if (layer < 3) forbidden += "|#include <(unsupported/)?Eigen";
    for (std::size_t above = layer + 1; above < layers.size(); ++above)
      forbidden += "|#include.*/" + layers[above] + "/";
    for (const fs::path& file : filesUnder("Eigen-contrib/contrib/Eigen/src/" + layers[layer])) {
      EXPECT_FALSE(std::regex_search(textOf(file), std::regex(forbidden))) << file;
    }
  }
}

// Indentation aside, so that a page may quote the inside of a function.
TEST(Manual, EveryExampleIsPartOfAProgramThatIsBuilt) {
  std::string programs;
  for (const fs::path& file : filesUnder("examples")) programs += textOf(file);
  for (const fs::path& file : filesUnder("test")) programs += textOf(file);
  programs = without(programs, "\\s+");

  std::vector<fs::path> pages = filesUnder("doc");
  pages.push_back(kRoot / "README.md");
  int examples = 0;
  for (const fs::path& page : pages) {
    const std::string text = textOf(page);
    const std::string fence = "```cpp\n";
    for (auto at = text.find(fence); at != std::string::npos; at = text.find(fence, at), ++examples) {
      at += fence.size();
      const std::string example = text.substr(at, text.find("\n```", at) - at);
      EXPECT_NE(programs.find(without(example, "\\s+")), std::string::npos) << page << ":\n" << example;
    }
  }
  EXPECT_GT(examples, 0);
}

// The other macros that the headers leave defined are their own business.
TEST(Manual, EveryMacroAndSettingThatItNamesIsUsedByATest) {
  std::string programs;
  for (const fs::path& file : filesUnder("test")) {
    if (file.filename() != "SourceTest.cpp") programs += textOf(file);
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
