// Prints whether a library is opened. The C library stands in for a vendor's, which needs no GPU.
#include <contrib/Eigen/src/Runtime/Vendor/VendorLibrary.h>

#include <cstdio>

int main() {
  namespace gpu = Eigen::internal::gpu;
  gpu::LibraryFunction<int> function{"abs"};
  std::puts(gpu::VendorLibrary("libc.so.6", {}).provides(function) ? "opened" : "left alone");
}
