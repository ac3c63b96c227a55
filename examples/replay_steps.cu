// Smooths a series of samples with a graph that is captured once, and times the replays.
#include <contrib/Eigen/Tensor>
#include <iostream>

int main() {
  Eigen::contrib::GpuStream stream;
  Eigen::GpuDevice gpu(&stream);

  Eigen::contrib::PinnedBuffer<float> input(1);
  Eigen::contrib::GpuTensor<float, 1> sample(gpu, 1), average(gpu, 1);
  average.setZero();
  const Eigen::contrib::GpuGraph step(gpu, [&] {
    sample.copyFromAsync(input);
    average = (average + sample) * 0.5f;
  });

  Eigen::contrib::GpuEvent start, done;
  start.record(gpu);
  for (const float value : {8.f, 4.f, 2.f}) {
    input[0] = value;
    step.replay();
    done.record(gpu);
    done.synchronize();  // before the next value overwrites the input
  }
  std::cout << average << " after " << done.millisecondsSince(start) << " ms\n";
}
