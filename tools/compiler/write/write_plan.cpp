#include "compiler/write/write_plan.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"
#include "compiler/write/stored_report.hpp"
#include "ingot/detail/format/container.hpp"
#include "ingot/detail/format/ports.hpp"

namespace ingot::compiler {
namespace {

/// Gives each constant its offset, and returns their total size.
std::int64_t lay_out_constants(Program& program) {
  std::int64_t end = 0;
  for (Buffer& buffer : program.buffers) {
    if (buffer.space == schema::Space::Constants) {
      const std::int64_t alignment = program.target->memory.alignment;
      buffer.offset = round_up(end, buffer.bytes < alignment ? 8 : alignment);
      end = buffer.offset + buffer.bytes;
    }
  }
  return end;
}

std::uint32_t offset_of(const Program& program, const Access& access) {
  const Buffer& buffer = program.buffers[access.buffer];
  return buffer.offset + access.origin + access.first_channel * access.element_bytes();
}

auto operands_of(const Program& program, const std::vector<Access>& accesses) {
  std::vector<schema::Operand> operands;
  for (const Access& access : accesses) {
    const Buffer& buffer = program.buffers[access.buffer];
    operands.emplace_back(offset_of(program, access), access.height, access.width, access.channels,
                          access.pixel_stride,
                          buffer.ring_rows == 0 ? access.height : buffer.ring_rows, access.link,
                          buffer.space, access.type);
  }
  return operands;
}

template <class T>
const T* pointer_to(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

/// Steps with equal parameters share them, and so their tables.
class SharedParameters {
 public:
  flatbuffers::Offset<void> write(Writer& writer, const Step& step) {
    flatbuffers::Offset<void>& offset = written_[{step.kind(), step.parameters.bytes()}];
    if (offset.IsNull()) {
      offset = step.parameters.write(writer);
    }
    return offset;
  }

 private:
  std::map<std::pair<schema::Op, std::string_view>, flatbuffers::Offset<void>> written_;
};

/// Equal lists of operands are stored once.
class SharedOperands {
 public:
  using Stored = flatbuffers::Offset<flatbuffers::Vector<const schema::Operand*>>;

  Stored write(Writer& writer, const std::vector<schema::Operand>& operands) {
    const auto* first = reinterpret_cast<const char*>(operands.data());
    Stored& offset = written_[{first, first + operands.size() * sizeof(schema::Operand)}];
    if (offset.IsNull()) {
      offset = writer.CreateVectorOfStructs(operands);
    }
    return offset;
  }

 private:
  std::map<std::string, Stored> written_;
};

auto write_step(Writer& writer, const Program& program, const Step& step,
                flatbuffers::Offset<void> parameters, SharedOperands& operands, bool is_tiny) {
  std::vector<schema::Operand> read = operands_of(program, step.inputs);
  std::uint32_t count = 0;
  if (step.bound != 0) {
    count = read.back().offset();
    read.pop_back();
  }
  const auto inputs = operands.write(writer, read);
  const auto outputs = operands.write(writer, operands_of(program, step.outputs));
  const std::string_view name = stored_name(step.name);
  const auto text = writer.CreateSharedString(name.data(), name.size());
  std::optional<schema::Scratch> scratch;
  if (step.scratch) {
    const Buffer& buffer = program.buffers[*step.scratch];
    scratch.emplace(buffer.offset, buffer.bytes / program.threads);
  }
  // `macs_of` works these out again.
  const std::int64_t macs = is_tiny && step.kind() == schema::Op::Int8Conv ? 0 : step.macs;
  return schema::CreateStep(writer, step.kind(), parameters, inputs, outputs, text,
                            pointer_to(scratch), pointer_to(step.schedule), pointer_to(step.chain),
                            step.grain, macs, step.bound, count);
}

auto write_ports(Writer& writer, const Program& program, const std::vector<ProgramPort>& ports) {
  std::vector<flatbuffers::Offset<schema::Port>> written;
  std::uint32_t externals = 0;
  for (const ProgramPort& port : ports) {
    const auto name = writer.CreateSharedString(port.name);
    const auto shape =
        writer.CreateVector(std::vector<std::uint32_t>(port.shape.begin(), port.shape.end()));
    flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> initial;
    if (port.initial != nullptr) {
      initial =
          writer.CreateVector(view_as<std::uint8_t>(*port.initial).data(), port.initial->size());
    }
    const bool is_inside = detail::in_arena(port.source);
    const std::uint32_t offset = is_inside ? offset_of(program, port.access)
                                           : (port.source == Source::External ? externals : 0);
    const std::optional<PixelFormat> camera =
        port.camera ? std::optional(port.camera->format.pixels) : std::nullopt;
    externals += port.source == Source::External ? detail::pointers_for(camera) : 0;
    const std::uint32_t true_shape =
        port.counted_axis < 0 ? 0 : offset + ProgramPort::true_shape_offset(port.access.bytes());
    written.push_back(schema::CreatePort(writer, name, port.access.type, shape, offset, port.source,
                                         is_inside ? 0 : port.access.row_bytes(),
                                         port.quantisation.scale, port.quantisation.zero_point,
                                         port.is_preserved, port.is_frame, port.swaps_rb,
                                         camera ? static_cast<std::uint8_t>(*camera) + 1 : 0,
                                         port.counted_axis, true_shape, initial));
  }
  return writer.CreateVector(written);
}

auto write_regions(Writer& writer, const Program& program) {
  std::vector<flatbuffers::Offset<schema::RamRegion>> written;
  for (const Region& region : program.regions) {
    const auto name = writer.CreateString(region.name);
    written.push_back(schema::CreateRamRegion(writer, name, region.bytes));
  }
  return written.empty() ? 0 : writer.CreateVector(written);
}

auto write_constants(Writer& writer, Program& program, std::size_t bytes) {
  std::uint8_t* to = nullptr;
  // ForceVectorAlignment asserts on more than 32 bytes.
  writer.PreAlign(bytes,
                  std::max<std::size_t>(program.target->memory.alignment, detail::plan_alignment));
  const auto constants = writer.CreateUninitializedVector(bytes, &to);
  std::size_t end = 0;
  for (Buffer& buffer : program.buffers) {
    if (buffer.space == schema::Space::Constants && buffer.bytes != 0) {
      std::fill(to + end, to + buffer.offset, 0);
      std::memcpy(to + buffer.offset, buffer.data->data(), buffer.bytes);
      end = buffer.offset + buffer.bytes;
      buffer.data.reset();
    }
  }
  std::fill(to + end, to + bytes, 0);
  return constants;
}

flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> write_report(
    Writer& writer, const Program& program, const std::optional<TotalledReport>& report) {
  if (!report) {
    return {};
  }
  std::vector<std::string_view> names;
  for (const ProgramPort& port : program.outputs) {
    names.emplace_back(port.name);
  }
  for (const Step& step : program.steps) {
    names.push_back(stored_name(step.name));
  }
  const std::vector<std::uint8_t> bytes = encode_report(*report, std::move(names));
  writer.ForceVectorAlignment(bytes.size(), 1, sizeof(std::int64_t));
  return writer.CreateVector(bytes);
}

/// The oldest format that has each kind of step, so that older firmware takes what it can run.
std::uint32_t least_version(const Program& program) {
  static_assert(detail::format_version == 6);
  std::uint32_t version = 1;
  for (const Step& step : program.steps) {
    const schema::Op kind = step.kind();
    version = std::max(
        {version, step.least_version, kind > schema::Op::Dequantise ? 2U : 1U,
         kind > schema::Op::SquaredDistance ? 3U : 1U, kind > schema::Op::Float16Convert ? 4U : 1U,
         kind > schema::Op::Int16Normalise ? 5U : 1U, kind > schema::Op::Compact ? 6U : 1U});
  }
  for (const ProgramPort& input : program.inputs) {
    version = std::max(version, input.initial != nullptr ? 6U : 1U);
  }
  return version;
}

}  // namespace

AlignedBytes write_plan(Program program, const CalibrationReport& report) {
  if (program.arena_bytes > std::int64_t{detail::max_bytes}) {
    refuse("the arena would take {} MiB; the limit is 2048", program.arena_bytes >> 20);
  }
  const std::int64_t constant_bytes = lay_out_constants(program);
  constexpr std::int64_t step_bytes = 512;
  std::int64_t expected =
      constant_bytes + step_bytes * static_cast<std::int64_t>(program.steps.size() + 1);
  for (const ProgramPort& input : program.inputs) {
    expected += input.initial == nullptr ? 0 : static_cast<std::int64_t>(input.initial->size());
  }
  if (expected > limits::plan_bytes) {
    refuse("the plan would take {} MiB; the limit is {}", expected >> 20, limits::plan_bytes >> 20);
  }
  // Each object is made in a statement of its own: their order decides the bytes, and C++ leaves
  // the order of a call's arguments open.
  Writer writer(expected + expected / 16);
  const auto constants = write_constants(writer, program, constant_bytes);
  std::vector<flatbuffers::Offset<schema::Step>> written;
  written.reserve(program.steps.size());
  SharedParameters parameters;
  SharedOperands operands;
  const bool is_tiny = program.is_tiny();
  for (const Step& step : program.steps) {
    written.push_back(
        write_step(writer, program, step, parameters.write(writer, step), operands, is_tiny));
  }
  const auto steps = writer.CreateVector(written);
  const auto inputs = write_ports(writer, program, program.inputs);
  const auto outputs = write_ports(writer, program, program.outputs);
  const auto target = writer.CreateString(program.target->name.data(), program.target->name.size());
  // The full list is for the compiler's user; flash keeps the first few.
  constexpr std::size_t most_notes = 16;
  program.notes.resize(std::min(program.notes.size(), most_notes));
  const auto notes = program.notes.empty() ? 0 : writer.CreateVectorOfStrings(program.notes);
  const auto nested_report =
      write_report(writer, program, is_tiny ? std::nullopt : totalled(report));
  const auto regions = write_regions(writer, program);
  schema::FinishSizePrefixedPlanBuffer(
      writer, schema::CreatePlan(writer, least_version(program), target, program.arena_bytes,
                                 program.threads, inputs, outputs, steps, constants, notes,
                                 program.target->pipeline, nested_report, regions,
                                 program.keeps_state_apart));

  const Span<const std::byte> sealed{reinterpret_cast<const std::byte*>(writer.GetBufferPointer()),
                                     writer.GetSize()};
  const std::uint32_t checksum = detail::checksum(sealed);
  AlignedBytes plan(sealed.size() + sizeof checksum);
  std::memcpy(plan.data(), sealed.data(), sealed.size());
  std::memcpy(plan.data() + sealed.size(), &checksum, sizeof checksum);
  return plan;
}

}  // namespace ingot::compiler
