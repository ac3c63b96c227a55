#include "MixedArchitectures.h"

namespace test {
namespace {

using MixedArchitectures = GpuTest;

TEST_F(MixedArchitectures, EachFileGetsRightResults) {
  expectRightResults(gpu);
  expectRightResultsInOlderFile(gpu);
  expectRightResults(gpu);
}

}  // namespace
}  // namespace test
