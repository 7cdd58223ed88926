# A project in C as vendors' tools write them: it names no C++ compiler, and links with the C one.

CC = $(LAUNCHER) arm-none-eabi-gcc
CFLAGS = -mcpu=cortex-m4 -mfloat-abi=hard -Os -Wall -Wextra -Werror -DBOARD_MPS2_AN386
CPPFLAGS = -Wall -Wextra -Werror
LDFLAGS = --specs=nano.specs -nostartfiles -Wl,--gc-sections -L$(BOARD) -Tlink.ld

include models/ingot.mk
CFLAGS += $(INGOT_INCLUDES)

all: main.elf plain.elf

%.elf: %.o startup.o semihosting.o timer.o $(INGOT_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@

%.o: $(BOARD)/%.cpp
	$(CC) $(CFLAGS) -fno-exceptions -c $< -o $@
