find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

cebag_library(digest SOURCES digest.cpp PRIVATE OpenSSL::Crypto)
