cmake_minimum_required(VERSION 3.20)
project(npcc_hosts LANGUAGES C CXX)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(BEHAVIORS_OBJECT "" CACHE FILEPATH "The behaviors.o to link into camp, from `npcc build --emit object`")

add_subdirectory(../../runtime/c npcc)

add_executable(camp c/camp.c)
if(BEHAVIORS_OBJECT)
  cmake_path(GET BEHAVIORS_OBJECT PARENT_PATH behaviors_folder)
  target_sources(camp PRIVATE "${BEHAVIORS_OBJECT}")
  target_include_directories(camp PRIVATE "${behaviors_folder}")
  target_compile_definitions(camp PRIVATE LINKED)
  target_link_libraries(camp PRIVATE npcc::static)
else()
  target_link_libraries(camp PRIVATE npcc::shared)
endif()

add_executable(game cpp/main.cpp)
target_link_libraries(game PRIVATE npcc::shared)
