#pragma once

#include <string>
#include <string_view>

// What NVIDIA's names tell, from cuda_names.tsv and cuda_drivers.tsv. Libraries go by their sonames or DLL names.
namespace ldscope {

bool isCudaLibrary(std::string_view name); // of the toolkit, cuDNN or NCCL; not of the driver
bool isNvidiaDriver(std::string_view name);
bool isCudnn(std::string_view name); // its main library
bool isCudaHeader(std::string_view path);
bool isCudaPackage(std::string_view normalName);
bool isCudaWheelFolder(std::string_view folder);
// "12" for libcudart.so.12. Empty for the libraries that are numbered apart from CUDA, such as cuFFT and cuDNN.
std::string cudaMajorOf(std::string_view name);
// "12.1" for 2.5.1+cu121, for conda's build string cuda121_py311 and for py3.11_cuda12.1_cudnn9; else empty.
std::string cudaInBuildName(std::string_view text);
bool isCpuBuildName(std::string_view text);
// The oldest Linux driver that runs a CUDA release: "525" for "12.4". Empty where that is not known.
std::string_view oldestDriverFor(std::string_view cuda);
std::string majorOf(std::string_view version);

} // namespace ldscope
