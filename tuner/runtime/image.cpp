#include "tuner/runtime/image.hpp"

namespace cltune {
namespace {

constexpr std::array<std::size_t, 3> kImageOrigin{};

cl_channel_type channel_type(const BufferPlan& plan) {
  const bool normalised = plan.image.normalised;
  switch (plan.type) {
    case ElementType::i8:
      return normalised ? CL_SNORM_INT8 : CL_SIGNED_INT8;
    case ElementType::u8:
      return normalised ? CL_UNORM_INT8 : CL_UNSIGNED_INT8;
    case ElementType::i16:
      return normalised ? CL_SNORM_INT16 : CL_SIGNED_INT16;
    case ElementType::u16:
      return normalised ? CL_UNORM_INT16 : CL_UNSIGNED_INT16;
    case ElementType::i32:
      return CL_SIGNED_INT32;
    case ElementType::u32:
      return CL_UNSIGNED_INT32;
    case ElementType::fp16:
      return CL_HALF_FLOAT;
    default:
      return CL_FLOAT;
  }
}

void check_status(cl_int status, const std::string& action) {
  if (status != CL_SUCCESS) throw OpenClError(action, status);
}

}  // namespace

DeviceImage::DeviceImage(const cl::Context& context, const cl::Device& device,
                         const BufferPlan& plan) {
  if (device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE) {
    throw Error("\"{}\" is an image, and the device has none", plan.name);
  }
  const std::size_t channels = plan.image.channels;
  const std::size_t dimensions = plan.shape.size() - (channels > 1 ? 1 : 0);
  for (std::size_t i = 0; i < dimensions; ++i) sides.at(i) = plan.shape[dimensions - 1 - i];
  constexpr std::array<cl_channel_order, 3> kOrders{CL_R, CL_RG, CL_RGBA};
  constexpr std::array<cl_mem_object_type, 3> kKinds{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                     CL_MEM_OBJECT_IMAGE3D};
  const cl_image_format format{kOrders.at(channels / 2), channel_type(plan)};
  const cl_image_desc layout{kKinds.at(dimensions - 1), sides[0], sides[1], sides[2]};
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(context(), CL_MEM_READ_WRITE, &format, &layout, nullptr, &status);
  check_status(status, fmt::format("creating the image \"{}\"", plan.name));
  memory = cl::Memory(image, false);
}

void DeviceImage::copy_from(const cl::Buffer& buffer, const cl::CommandQueue& commands) const {
  check_status(clEnqueueCopyBufferToImage(commands(), buffer(), memory(), 0, kImageOrigin.data(),
                                          sides.data(), 0, nullptr, nullptr),
               "filling an image");
}

void DeviceImage::copy_to(const cl::Buffer& buffer, const cl::CommandQueue& commands) const {
  check_status(clEnqueueCopyImageToBuffer(commands(), memory(), buffer(), kImageOrigin.data(),
                                          sides.data(), 0, 0, nullptr, nullptr),
               "reading an image");
}

const cl::Sampler& Samplers::get(const cl::Context& context, const Sampler& wanted) {
  return made_
      .try_emplace({wanted.addressing, wanted.linear, wanted.normalised}, context,
                   wanted.normalised ? CL_TRUE : CL_FALSE,
                   CL_ADDRESS_NONE + static_cast<cl_addressing_mode>(wanted.addressing),
                   wanted.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST)
      .first->second;
}

}  // namespace cltune
