cmake_minimum_required(VERSION 3.25)
project(WorstShift LANGUAGES CXX)

find_package(Cebag REQUIRED)
cebag_plugin(worst_shift worst_shift.cpp)
