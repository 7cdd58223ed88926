// The command line's grammar.

#include <fmt/ranges.h>

#include "cli/grammar.hpp"
#include "compiler/camera.hpp"
#include "compiler/compile.hpp"
#include "compiler/target.hpp"

namespace ingot::cli {
namespace {

CLI::Option* add_text(CLI::App& command, const char* name, std::optional<std::string>& value,
                      const char* form, const char* help) {
  const auto keep = [&value](const std::string& given) { value = given; };
  return command.add_option_function<std::string>(name, keep, help)->type_name(form);
}

void add_camera_flags(CLI::App& command, CompileFlags& flags, CLI::Option* frame) {
  const std::string help = fmt::format("The input is the camera's own frame: {}",
                                       fmt::join(compiler::pixel_format_names(), ", "));
  CLI::Option* camera =
      add_text(command, "--camera", flags.camera, "FORMAT:WxH", help.c_str())->needs(frame);
  command.add_option("--rotate", flags.rotate, "Turn the frame clockwise first")
      ->transform(one_of({"0", "90", "180", "270"}))
      ->needs(camera);
  command.add_flag("--mirror", flags.mirror, "Then exchange left and right")->needs(camera);
  command
      .add_option("--fit", flags.fit,
                  "For other proportions than the model's; by default, letterbox")
      ->transform(one_of(compiler::fit_names()))
      ->needs(camera);
  command.add_flag("--full-range", flags.full_range, "Luma runs from 0 to 255, not 16 to 235")
      ->needs(camera);
  command.add_flag("--bt709", flags.bt709, "YUV follows BT.709, not BT.601")->needs(camera);
}

void add_frame_flags(CLI::App& command, CompileFlags& flags) {
  CLI::Option* frame =
      command.add_flag("--frame", flags.frame, "The image input becomes bytes, 1 x H x W x C");
  add_text(command, "--mean", flags.mean, "M",
           "The model sees (byte - M) x S; one or one per channel")
      ->needs(frame);
  add_text(command, "--scale", flags.scale, "S", "Such as 1/255; see --mean")->needs(frame);
  command.add_flag("--swap-rb", flags.swap_rb, "Reverse the frame's channels first")->needs(frame);
  command
      .add_flag("--camera-rows", flags.plain.camera_rows, "Ask for the frame a few rows at a time")
      ->needs(frame);
  add_camera_flags(command, flags, frame);
}

void add_int8_flags(CLI::App& command, CompileFlags& flags) {
  CLI::Option* int8 = add_text(command, "--int8", flags.int8, "DIR",
                               "Quantise, calibrating on the pictures or .npy files there");
  add_list(command, "--keep-float", flags.keep_float, "NODE", "Leave that layer in float")
      ->needs(int8);
  add_text(command, "--quality", flags.quality, "DB",
           "The decibels of signal over error that every output is to keep")
      ->needs(int8);
  command.add_flag("--no-promotion", flags.no_promotion, "Keep to 8 bits, whatever the quality")
      ->needs(int8);
  command.add_flag("--insist", flags.insist, "Write even a plan whose outputs are mostly error")
      ->needs(int8);
  CLI::Option* int8_io =
      command.add_flag("--int8-io", flags.plain.int8_io, "Float inputs and outputs become int8");
  command.add_flag("--int16-io", flags.plain.int16_io, "They become int16")->excludes(int8_io);
}

void add_board_flags(CLI::App& command, CompileFlags& flags) {
  add_text(command, "--arena-limit", flags.arena_limit, "SIZE",
           "The most RAM that the plan may take, such as 256K");
  add_list(command, "--region", flags.regions, "NAME=SIZE",
           "A separate block of RAM that the plan may use; the fastest comes first");
  command.add_flag("--state-apart", flags.plain.state_apart,
                   "State gets a region of its own, so that nets can share the others");
  add_text(command, "--stage-weights", flags.staging, "SIZE",
           "Copy up to so much of a layer's weights to RAM before it runs");
  command
      .add_option("--slice-work", flags.plain.slice_work,
                  "Split layers, so that a run can pause after so many multiply-accumulates")
      ->transform(as_decimal)
      ->check(CLI::Range(1, INT32_MAX));
}

void add_compile_flags(CLI::App& command, CompileFlags& flags) {
  compiler::Options& plain = flags.plain;
  command.add_option("--target", plain.target, "What will run the plan; by default, this CPU")
      ->transform(one_of(compiler::target_names()));
  add_list(command, "--shape", flags.shapes, "[NAME=]1x3x320x320", "An input's shape");
  add_list(command, "--constant", flags.constants, "NAME=VALUE",
           "Fix an input to a number, a list in brackets or a .npy file");
  add_list(command, "--output", plain.outputs, "NAME", "End the graph at this tensor");
  add_list(command, "--max-length", flags.max_lengths, "[NODE=]N",
           "Lower the bound of lengths that depend on the data");
  add_list(command, "--state", flags.states, "INPUT=OUTPUT",
           "Keep that output in the arena as the next run's input");
  add_list(command, "--stream", flags.streams, "NAME=AXIS:HOP",
           "Take only the newest HOP of that input's window, and compute only what is new");
  add_list(command, "--external-input", plain.external_inputs, "NAME",
           "That input stays in the caller's memory");
  command.add_flag("--float32", plain.float32, "Compute a model's float64 tensors in float32");
  command.add_flag("--float16", plain.float16,
                   "Compute in half precision, on a target that has it");
  add_frame_flags(command, flags);
  add_int8_flags(command, flags);
  command.add_option("--optimize", flags.goal, "What to schedule for; by default, speed")
      ->transform(one_of({"speed", "memory"}));
  add_board_flags(command, flags);
  command.add_option("--threads", plain.threads, "How many threads will share a run")
      ->transform(as_decimal)
      ->check(CLI::Range(1, static_cast<int>(detail::max_threads)));
  command.add_flag_callback(
      "--keep-channels", [&plain] { plain.removes_channels = false; },
      "Compute even the channels that are constant or unused");
  command.add_flag("--strict", plain.strict, "Refuse what would otherwise be repaired");
}

void declare(CLI::App& command, CompileArguments& arguments) {
  command.add_option("MODEL", arguments.model, "An ONNX or TFLite file")->required();
  command.add_option("-o", arguments.plan, "The plan to write")->type_name("PLAN")->required();
  add_compile_flags(command, arguments.flags);
}

void declare(CLI::App& command, InspectArguments& arguments) {
  command.add_option("FILE", arguments.file, "A plan, or an ONNX or TFLite file");
  CLI::Option* json = command.add_flag("--json", arguments.json, "Print JSON");
  CLI::Option* html = command
                          .add_flag("--html", arguments.html,
                                    "Print a page on memory, layers, quantisation and repairs")
                          ->excludes(json);
  add_text(command, "--profile", arguments.profile, "[LOG]",
           "Show the cycles that a board wrote; with no file, time each step here for the page")
      ->expected(0, 1);
  command.parse_complete_callback([&arguments] {
    // In `--profile PLAN` with no other file, the option has taken the plan for its own.
    if (arguments.file.empty() && arguments.profile) {
      arguments.file.swap(*arguments.profile);
    }
    if (arguments.file.empty()) {
      throw CLI::RequiredError("FILE");
    }
    if (arguments.profile == "" && !arguments.html) {
      throw UsageError("--profile requires a board's log, or --html");
    }
  });
  command.add_option("-o", arguments.page, "Write the page to this file")
      ->type_name("PAGE")
      ->needs(html);
  add_instruction_set(command, arguments.instruction_set);
  add_compile_flags(*command.add_option_group("For a model"), arguments.flags);
}

void declare(CLI::App& command, VerifyArguments& arguments) {
  command.add_option("DIR", arguments.folder, "A case, or a folder of cases")->required();
  command.add_option("--rtol", arguments.tolerance.relative, "A float's relative tolerance")
      ->transform(as_decimal)
      ->check(CLI::NonNegativeNumber);
  command.add_option("--atol", arguments.tolerance.absolute, "A float's absolute tolerance")
      ->transform(as_decimal)
      ->check(CLI::NonNegativeNumber);
  add_instruction_set(command, arguments.instruction_set);
  add_compile_flags(command, arguments.flags);
}

void declare(CLI::App& command, ExportArguments& arguments) {
  command.add_option("PLAN", arguments.plan, "A file from `ingot compile`")->required();
  command.add_option("OTHER_PLANS", arguments.other_plans,
                     "The same model for other AArch64 targets; the program chooses as it runs");
  command.add_option("-o", arguments.folder, "The folder to write")->type_name("DIR")->required();
  command.add_option("--name", arguments.name,
                     "Names the files, the namespace and the C functions; by default, as PLAN");
  command.add_flag("--model-only", arguments.model_only, "Leave out the interpreter's headers");
  command
      .add_option(
          "--extra-kernels", arguments.extra_kernels,
          "Leave room for updates with these kinds of step, such as Int8Pool,Lookup; or all")
      ->type_name("KINDS")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option("--kernels-of", arguments.kernels_of,
                  "Leave room for updates with the kinds of step that this plan has")
      ->type_name("PLAN")
      ->allow_extra_args(false);
  add_text(command, "--section", arguments.section, "NAME",
           "The linker section for the plan, with its weights");
  command.add_flag("--profile", arguments.profile,
                   "Add a profile by step, from the board's cycle counter");
  CLI::Option* self_test = command.add_flag("--self-test", arguments.self_test,
                                            "Add a test against this machine's outputs");
  add_list(command, "--input", arguments.inputs, "NAME=FILE",
           "The self-test's input, as for `run`; by default, seeded values")
      ->needs(self_test);
  command
      .add_option("--tolerance", arguments.tolerance,
                  "The share of an output's largest value by which floats may be off")
      ->transform(as_decimal)
      ->check(CLI::Range(0.0, 1.0))
      ->needs(self_test);
}

}  // namespace

void dispatch(int count, const char* const* words) {
  CLI::App app("Compiles ONNX and TFLite models to plans for small devices, and tries the plans.",
               "ingot");
  add_command(app, "compile", declare, compile, "Turn an ONNX or TFLite model into a plan");
  add_run_and_bench(app);
  add_command(app, "inspect", declare, inspect, "Describe a plan or a model");
  add_command(app, "verify", declare, verify, "Compile and check cases in ONNX's test layout");
  add_command(app, "export", declare, export_plan,
              "Write a plan as a folder of sources for firmware");
  parse(app, count, words);
}

}  // namespace ingot::cli
