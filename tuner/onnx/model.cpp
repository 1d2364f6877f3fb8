#include "tuner/onnx/model.hpp"
