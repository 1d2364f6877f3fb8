#include "tuner/device/drivers.hpp"

#include <algorithm>
#include <fstream>

#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::vector<std::filesystem::path> icd_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".icd") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string library_named_in(const std::filesystem::path& icd_file) {
  std::string line;
  std::getline(std::ifstream(icd_file), line);
  return std::string(trim(line));
}

}  // namespace

bool drivers_are_overridden() {
  return !environment_variable("OCL_ICD_VENDORS").empty();
}

std::vector<std::string> registered_drivers() {
  std::filesystem::path system = environment_variable("OPENCL_VENDOR_PATH");
  if (system.empty()) system = "/etc/OpenCL/vendors";
  const std::filesystem::path place =
      drivers_are_overridden() ? environment_variable("OCL_ICD_VENDORS") : system.string();

  std::vector<std::string> libraries = split(environment_variable("OCL_ICD_FILENAMES"), ':');
  std::error_code ignored;
  if (std::filesystem::is_directory(place, ignored)) {
    for (const auto& file : icd_files_in(place)) libraries.push_back(library_named_in(file));
  } else if (place.extension() == ".icd") {
    const bool is_here = std::filesystem::exists(place, ignored);
    libraries.push_back(library_named_in(is_here ? place : system / place));
  } else if (place.filename().string().find(".so") != std::string::npos) {
    libraries.push_back(place);
  }
  std::erase(libraries, "");
  return libraries;
}

std::vector<std::string> well_known_drivers() {
  std::vector<std::string> libraries{"libnvidia-opencl.so.1",
                                     "libamdocl64.so",
                                     "/opt/rocm/lib/libamdocl64.so",
                                     "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so",
                                     "/usr/lib64/intel-opencl/libigdrcl.so",
                                     "libmali.so"};
  if (!drivers_are_overridden()) libraries.emplace_back("libpocl.so.2");
  return libraries;
}

}  // namespace cltune
