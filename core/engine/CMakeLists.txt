# Torch's own CMake package looks for the compilers and libraries that torch was built with, and
# all that the engine needs is its headers and two libraries.
find_path(TORCH_INCLUDE_DIR ATen/core/Tensor.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(TORCH_C10_LIBRARY c10 REQUIRED)
find_package(dnnl 3.5 CONFIG QUIET)

cebag_library(engine
  SOURCES adapter.cpp batch_decoder.cpp checkpoint.cpp costs.cpp deberta.cpp encoder.cpp engine.cpp
          free_memory.cpp kernels.cpp layers.cpp pickle.cpp safetensors.cpp sampler.cpp speed.cpp
          stored_tensor.cpp text_model.cpp torch_file.cpp vision_tower.cpp
  PUBLIC cebag_domain
  PRIVATE cebag_json ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
target_include_directories(cebag_engine SYSTEM PRIVATE
  ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)

# Nothing calls it by name: loading it is what gives libtorch its GPU kernels.
find_library(TORCH_CUDA_LIBRARY torch_cuda)
if(TORCH_CUDA_LIBRARY)
  target_link_libraries(cebag_engine PRIVATE
    "-Wl,--push-state,--no-as-needed,${TORCH_CUDA_LIBRARY},--pop-state")
endif()

# Without oneDNN, as on a machine that has only PyTorch, every product goes through libtorch.
if(dnnl_FOUND)
  target_sources(cebag_engine PRIVATE onednn_kernels.cpp)
  target_compile_definitions(cebag_engine PRIVATE CEBAG_ONEDNN)
  target_link_libraries(cebag_engine PRIVATE DNNL::dnnl)
endif()
