# Torch's own CMake package looks for the compilers and libraries that torch was built with, and
# all that the engine needs is its headers and two libraries.
find_path(TORCH_INCLUDE_DIR ATen/core/Tensor.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(TORCH_C10_LIBRARY c10 REQUIRED)
find_package(dnnl 3.5 CONFIG QUIET)

cebag_library(engine
  SOURCES adapter.cpp batch.cpp batch_decoder.cpp bert.cpp checkpoint.cpp costs.cpp deberta.cpp
          encoder.cpp engine.cpp experts.cpp free_memory.cpp kernels.cpp layers.cpp pickle.cpp
          prefixes.cpp recording.cpp reductions.cpp
          safetensors.cpp sampler.cpp speed.cpp state_pool.cpp stored_tensor.cpp text_model.cpp
          torch_attention.cpp torch_file.cpp torch_kernels.cpp vision_tower.cpp
  PUBLIC cebag_domain
  PRIVATE cebag_json ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
set(torch_headers ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
target_include_directories(cebag_engine SYSTEM PRIVATE ${torch_headers})

# Nothing calls it by name: loading it is what gives libtorch its GPU kernels.
find_library(TORCH_CUDA_LIBRARY torch_cuda)
if(TORCH_CUDA_LIBRARY)
  target_link_libraries(cebag_engine PRIVATE
    "-Wl,--push-state,--no-as-needed,${TORCH_CUDA_LIBRARY},--pop-state")
endif()

# Without oneDNN, as on a machine that has only PyTorch, all arithmetic goes through libtorch.
if(NOT dnnl_FOUND)
  return()
endif()
find_package(OpenMP REQUIRED)
cebag_sources(cebag_engine cpu/causal_attention.cpp cpu/full_attention.cpp cpu/kernels.cpp
  cpu/onednn.cpp cpu/products.cpp)
target_compile_definitions(cebag_engine PRIVATE CEBAG_ONEDNN)
target_link_libraries(cebag_engine PRIVATE DNNL::dnnl OpenMP::OpenMP_CXX)

# The loops for one of libtorch's instruction sets; the remaining arguments are its flags.
function(cebag_loops name)
  string(TOUPPER ${name} capability)
  add_library(cebag_loops_${name} OBJECT cpu/loops.cpp)
  target_include_directories(cebag_loops_${name} SYSTEM PRIVATE ${torch_headers})
  target_compile_definitions(cebag_loops_${name} PRIVATE
    CPU_CAPABILITY=${capability} CPU_CAPABILITY_${capability} CEBAG_LOOPS=loops${name})
  # Optimised in every build, so that nothing with these instructions is left out of line.
  target_compile_options(cebag_loops_${name} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O3> ${ARGN})
  target_link_libraries(cebag_loops_${name} PRIVATE cebag_options)
  target_sources(cebag_engine PRIVATE $<TARGET_OBJECTS:cebag_loops_${name}>)
endfunction()

cebag_loops(Default)
# On Arm, libtorch's vectors call it for the exponential.
find_library(SLEEF_LIBRARY sleef)
if(SLEEF_LIBRARY)
  target_link_libraries(cebag_engine PRIVATE ${SLEEF_LIBRARY})
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC)
  target_compile_definitions(cebag_engine PRIVATE CEBAG_X86_LOOPS)
  cebag_loops(Avx2 -mavx2 -mfma -mf16c)
  cebag_loops(Avx512 -mavx512f -mavx512bw -mavx512vl -mavx512dq -mfma -mf16c
              -mprefer-vector-width=512)
endif()
