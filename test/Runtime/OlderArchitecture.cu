// Built as PTX for an architecture without clusters, and linked first.
#include "MixedArchitectures.h"

void test::expectRightResultsInOlderFile(const Eigen::GpuDevice& gpu) { expectRightResults(gpu); }
