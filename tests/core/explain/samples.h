#pragma once

#include <string>

// One text for each of the five failures that docs/explain.md walks through.
namespace ldscope::test {

inline const std::string driftSymbol =
    "__ZN5torch8autograd13_wrap_outputsERKNSt3__16vectorIN2at6TensorENS1_9allocatorIS4_EEEERKNS1_13unordered_setIPN3c1"
    "010TensorImplENS1_4hashISD_EENS1_8equal_toISD_EENS5_ISD_EEEESL_NSB_8ArrayRefINSB_8optionalIS4_EEEERKNS1_10shared_"
    "ptrINS0_4NodeEEERKNS1_8functionIFS7_S7_S7_EEESL_RKNSV_IFS4_S4_EEE";

inline const std::string driftOnMac =
    "ImportError: dlopen(/Users/me/env/lib/python3.9/site-packages/torchrl/_torchrl.so, 0x0002): Symbol not found: "
    + driftSymbol
    + "\n  Referenced from: <0A1B2C3D> /Users/me/env/lib/python3.9/site-packages/torchrl/_torchrl.so"
      "\n  Expected in:     <4E5F6A7B> /Users/me/env/lib/python3.9/site-packages/torch/lib/libtorch_cpu.dylib\n";

inline const std::string oldRuntime =
    "Traceback (most recent call last):\n"
    "  File \"<string>\", line 1, in <module>\n"
    "ImportError: /home/me/.venv/lib/python3.11/site-packages/tensordict/_C.so: undefined symbol: "
    "_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv\n";

inline const std::string pthreadProbes = "Determining if the pthread_create exist failed with the following output:\n"
                                         "Linking C executable cmTC_4d2e1\n"
                                         "/usr/bin/cc CMakeFiles/cmTC_4d2e1.dir/src.c.o -o cmTC_4d2e1\n"
                                         "src.c:(.text+0x3e): undefined reference to `pthread_create'\n"
                                         "collect2: error: ld returned 1 exit status\n"
                                         "\n"
                                         "Linking C executable cmTC_90aa7\n"
                                         "/usr/bin/ld: cannot find -lpthreads\n"
                                         "collect2: error: ld returned 1 exit status\n\n";

inline const std::string neverBuilt =
    "running build_ext\n"
    "error: can't copy 'build/lib.linux-x86_64-3.9/torchrl/_torchrl.so': doesn't exist or not a regular file\n";

inline const std::string unknownOp = "terminate called after throwing an instance of 'torch::jit::ErrorReport'\n"
                                     "  what():\n"
                                     "Unknown builtin op: aten::mul.\n";

inline const std::string linuxFileOnMac =
    "ImportError: dlopen(/Users/me/env/lib/python3.9/site-packages/array_record/python/array_record_module.so, "
    "0x0002): tried: '/Users/me/env/lib/python3.9/site-packages/array_record/python/array_record_module.so' (not a "
    "mach-o file), '/usr/lib/array_record_module.so' (no such file)\n";

} // namespace ldscope::test
