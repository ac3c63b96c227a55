// After the trees, checks that their seeds have given different expressions.
#include <gtest/gtest.h>

#include <cstdio>

#include "Census.h"

namespace {

class Census : public testing::Environment {
  void TearDown() override {
    const auto different = static_cast<int>(test::trees::comparedTypes().size());
    std::printf("%d different expressions were compared with the CPU\n", different);
    EXPECT_GE(different, testing::UnitTest::GetInstance()->successful_test_count() * 19 / 20);
  }
};

[[maybe_unused]] const testing::Environment* const census = testing::AddGlobalTestEnvironment(new Census);

}  // namespace
