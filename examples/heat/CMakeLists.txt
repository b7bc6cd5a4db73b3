# FC=fhoist cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(heat LANGUAGES Fortran)

add_library(plates SHARED src/stencil.f90 src/plates.f90)
add_executable(heat app/main.f90)
target_link_libraries(heat plates)

enable_testing()
add_test(NAME heat COMMAND heat)
