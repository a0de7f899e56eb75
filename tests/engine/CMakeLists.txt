cebag_references(engine)

cebag_library(tiny_models SOURCES model_copy.cpp tiny_models.cpp
  PUBLIC cebag_engine cebag_models cebag_test_support)
target_compile_options(cebag_tiny_models PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

foreach(name batch checkpoint config generation parity)
  cebag_test(engine_${name} LIBRARIES cebag_tiny_models FIXTURES engine_references)
endforeach()

cebag_threaded(engine_batch engine_parity)

# The arithmetic again, on other machines' kernels.
foreach(name batch parity)
  foreach(kernels portable avx2 scalar)
    add_test(NAME engine_${name}_${kernels} COMMAND engine_tests engine_${name})
    set_tests_properties(engine_${name}_${kernels} PROPERTIES
      FIXTURES_REQUIRED engine_references
      ENVIRONMENT "CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references;${${kernels}_kernels}")
  endforeach()
endforeach()

# oneDNN falls back without a word on code that is right, and twenty times as slow.
set_property(TEST engine_parity_avx2 APPEND PROPERTY ENVIRONMENT ONEDNN_VERBOSE=1)
set_tests_properties(engine_parity_avx2 PROPERTIES FAIL_REGULAR_EXPRESSION
  "matmul,ref;matmul,gemm[^,]*,undef,src:u8;reorder,simple:any,undef,src:bf16")
