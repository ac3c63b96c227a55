// For tests that end a process. A forked child could not use its parent's GPU, so each starts the program anew.
#pragma once

#include <gtest/gtest.h>

namespace test {

class ProcessDeathTest : public testing::Test {
 protected:
  ProcessDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

}  // namespace test
