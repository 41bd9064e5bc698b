# Builds the npcc runtime with cargo, and defines the targets npcc::static and npcc::shared:
#
#   add_subdirectory(path/to/npcc/runtime/c npcc)
#   target_link_libraries(game PRIVATE npcc::static)
cmake_minimum_required(VERSION 3.20)
project(npcc LANGUAGES C)

option(NPCC_JIT "Compile behaviours that have no cached or linked code, instead of interpreting them" ON)
option(NPCC_FORMATS "Read levels from Tiled, LDtk, Moving AI, glTF and OBJ files" ON)
set(NPCC_RUST_TARGET "" CACHE STRING "The Rust target triple, when cross-compiling")
set(NPCC_LIBRARY_DIR "" CACHE PATH "A folder with the libraries already built, so that cargo is not needed")

if(NPCC_LIBRARY_DIR)
  set(folder "${NPCC_LIBRARY_DIR}")
else()
  cmake_path(APPEND CMAKE_CURRENT_BINARY_DIR cargo ${NPCC_RUST_TARGET} release OUTPUT_VARIABLE folder)
endif()
set(static "${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}npcc_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(WIN32)
  set(shared "${folder}/npcc_c.dll")
  set(import_library "${folder}/${CMAKE_IMPORT_LIBRARY_PREFIX}npcc_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
else()
  set(shared "${folder}/libnpcc_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
endif()

add_library(npcc::static STATIC IMPORTED GLOBAL)
add_library(npcc::shared SHARED IMPORTED GLOBAL)
set_target_properties(npcc::static PROPERTIES IMPORTED_LOCATION "${static}")
set_target_properties(npcc::shared PROPERTIES
  IMPORTED_LOCATION "${shared}" IMPORTED_IMPLIB "${import_library}" IMPORTED_NO_SONAME TRUE)
set_target_properties(npcc::static npcc::shared PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")

# What Rust's standard library needs from the system.
if(WIN32)
  target_link_libraries(npcc::static INTERFACE bcrypt dbghelp ntdll userenv ws2_32)
else()
  find_package(Threads REQUIRED)
  target_link_libraries(npcc::static INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
endif()

if(NOT NPCC_LIBRARY_DIR)
  find_program(NPCC_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
  if(CMAKE_CROSSCOMPILING AND NOT NPCC_RUST_TARGET)
    message(FATAL_ERROR "Set NPCC_RUST_TARGET to the Rust triple of the target, such as aarch64-linux-android")
  endif()
  # Cargo would link the shared library with this machine's compiler. It finds MSVC's and Apple's by itself.
  set(linking "")
  if(CMAKE_CROSSCOMPILING AND NOT MSVC AND NOT APPLE)
    set(key "--config=target.'${NPCC_RUST_TARGET}'")
    list(APPEND linking "${key}.linker='${CMAKE_C_COMPILER}'")
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES "Clang")
      list(APPEND linking "${key}.rustflags=['-Clink-arg=--target=${CMAKE_C_COMPILER_TARGET}']")
    endif()
    if(CMAKE_SYSROOT)
      list(APPEND linking "${key}.rustflags=['-Clink-arg=--sysroot=${CMAKE_SYSROOT}']")
    endif()
  endif()
  add_custom_target(npcc_cargo
    COMMAND "${NPCC_CARGO}" build --locked --release --package npcc-c --no-default-features
      $<$<BOOL:${NPCC_JIT}>:--features=jit> $<$<BOOL:${NPCC_FORMATS}>:--features=formats>
      $<$<BOOL:${NPCC_RUST_TARGET}>:--target=${NPCC_RUST_TARGET}> ${linking}
      --target-dir "${CMAKE_CURRENT_BINARY_DIR}/cargo"
    BYPRODUCTS "${static}" "${shared}" ${import_library}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
  add_dependencies(npcc::static npcc_cargo)
  add_dependencies(npcc::shared npcc_cargo)
endif()
