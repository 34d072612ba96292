# `cpack`, in the build folder, makes a .deb and a .tar.gz.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "Fusile's maintainers")
set(CPACK_PACKAGE_VENDOR Fusile)
set(CPACK_PACKAGE_FILE_NAME fusile-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
  "A C++20 library of arrays, Thrust's algorithms, matrix products and random
numbers for GPUs and CPUs, with its headers, its manual, the fusile program,
a benchmark and a Nushell plugin.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
# All but the component mpi, which must be built against the MPI that it will run with.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Unspecified;/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# dpkg-shlibdeps sees only what is linked. These are loaded at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libllvm19 | libllvm20 | libllvm21 | libllvm22 | libllvm18 | libllvm17 | libllvm16 | libllvm15")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libopenblas0)
if(FUSILE_WITH_VULKAN)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libvulkan1")
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", mesa-vulkan-drivers | vulkan-icd")
endif()
string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS
  ", clang-19 | clang-20 | clang-21 | clang-22 | clang-18 | clang-17 | clang-16")
if(EXISTS "${FUSILE_CUDA_INCLUDE_DIR}/cuda.h")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcuda1, libnvrtc12 | libnvrtc13, libcublas12 | libcublas13")
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libcusolver11 | libcusolver12")
endif()

include(CPack)
