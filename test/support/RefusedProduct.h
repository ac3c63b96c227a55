// A product that the vendor's library refuses, for tests of how its status is reported.
#pragma once

#include "Tensors.h"

namespace test {

inline GpuError reportOfRefusedProduct(GpuTest& test) {
  namespace ours = Eigen::internal::gpu;
  const OnGpu x(test.gpu, filled(list(4, 4), 1.f));
  const ours::BlasMatrix too_narrow{x.data(), 1, false, 0};
  const ours::BlasProduct product{ours::BlasType::Float, 4, 4, 4, 1, too_narrow, too_narrow, x.data(), 4, nullptr, 0};
  EXPECT_EQ(ours::blas().multiply(contextOf(test.gpu), test.handle, product), ours::LibraryResult::Failed);
  GpuError report = test.takeReport();
  EXPECT_EQ(report.kind(), GpuErrorKind::LibraryCall);
  expectDeviceWorks(test.gpu);
  return report;
}

}  // namespace test
