// Sends every failure to a function of your own, chosen at compile time.
void myCheck(int status, const char* text, const char* file, int line);

#define EIGEN_GPU_RUNTIME_CHECK(expr) myCheck((expr), #expr, __FILE__, __LINE__)
#define EIGEN_USE_GPU
#include <contrib/Eigen/Tensor>
#include <iostream>

void myCheck(int status, const char* text, const char* file, int line) {
  if (status == gpuSuccess) return;
  std::cout << file << ":" << line << ": " << text << "\n" << Eigen::lastGpuError().what() << "\n";
}

int main() {
  Eigen::GpuStreamDevice stream;
  Eigen::GpuDevice(&stream).memset(nullptr, 0, 4);
}
