// Any bytes are either refused or become a plan, which opens and runs.

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "try_model.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

/// One value in a message; `index` is -1 unless the field is repeated.
struct Place {
  Message* message;
  const FieldDescriptor* field;
  int index;

  const google::protobuf::Reflection& fields() const { return *message->GetReflection(); }
};

void find_places(Message& message, std::vector<Place>& places) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const int end = field->is_repeated() ? reflection.FieldSize(message, field) : 0;
    for (int index = field->is_repeated() ? 0 : -1; index < end; ++index) {
      places.push_back({&message, field, index});
      if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
        find_places(index < 0 ? *reflection.MutableMessage(&message, field)
                              : *reflection.MutableRepeatedMessage(&message, field, index),
                    places);
      }
    }
  }
}

std::int64_t awkward_integer(std::minstd_rand& random) {
  using Limits = std::numeric_limits<std::int64_t>;
  const auto small = static_cast<std::int64_t>(random() % 9);
  const std::int64_t power = std::int64_t{1} << random() % 40;
  const std::int64_t choices[] = {0,     1,      small,         small,        -small,
                                  power, -power, Limits::max(), Limits::min()};
  return choices[random() % std::size(choices)];
}

/// Shapes, axes and indices are mostly int64 in raw data. Any other text becomes another's.
std::string changed_text(const Place& place, const std::vector<Place>& places,
                         std::minstd_rand& random) {
  const auto text_at = [](const Place& at) {
    return at.index < 0 ? at.fields().GetString(*at.message, at.field)
                        : at.fields().GetRepeatedString(*at.message, at.field, at.index);
  };
  std::string text = text_at(place);
  if (const std::int64_t word = awkward_integer(random);
      place.field->name() == "raw_data" && text.size() >= sizeof word) {
    std::memcpy(&text[random() % (text.size() / sizeof word) * sizeof word], &word, sizeof word);
    return text;
  }
  std::vector<std::string> others{""};
  for (const Place& other : places) {
    if (other.field->type() == FieldDescriptor::TYPE_STRING) {
      others.push_back(text_at(other));
    }
  }
  return others[random() % others.size()];
}

void mutate(const std::vector<Place>& places, std::minstd_rand& random) {
  const Place& place = places[random() % places.size()];
  const auto& [message, field, index] = place;
  const google::protobuf::Reflection& fields = place.fields();
  const bool removes = random() % 8 == 0;
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT64 && !removes) {
    const std::int64_t value = awkward_integer(random);
    if (index < 0) {
      fields.SetInt64(message, field, value);
    } else if (random() % 8 == 0) {
      fields.AddInt64(message, field, value);
    } else {
      fields.SetRepeatedInt64(message, field, index, value);
    }
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32 && index < 0) {
    fields.SetInt32(message, field, static_cast<std::int32_t>(random() % 17));
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING && !removes) {
    const std::string text = changed_text(place, places, random);
    index < 0 ? fields.SetString(message, field, text)
              : fields.SetRepeatedString(message, field, index, text);
  } else if (index < 0) {
    fields.ClearField(message, field);
  } else {
    fields.SwapElements(message, field, index, fields.FieldSize(*message, field) - 1);
    fields.RemoveLast(message, field);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ingot::fuzz::try_model(data, size);
  return 0;
}

/// Few changed bytes still parse, so most changes are to one field of the parsed model.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  onnx::ModelProto model;
  std::vector<Place> places;
  if (random() % 4 != 0 && model.ParseFromArray(data, static_cast<int>(size))) {
    find_places(model, places);
  }
  if (!places.empty()) {
    mutate(places, random);
    if (model.SerializeToArray(data, static_cast<int>(most))) {
      return model.ByteSizeLong();
    }
  }
  return LLVMFuzzerMutate(data, size, most);
}
