# hqcgen build --platform cortex-m4 --profile compact --level 1 --out m4
# make HQC=m4 run
HQC ?= m4
ARM_CC ?= arm-none-eabi-gcc -mcpu=cortex-m4

exchange.elf: main.c board.ld
	$(ARM_CC) -O2 -ffreestanding -nostdlib -Wl,--gc-sections -T board.ld -I"$(HQC)/include" main.c "$(HQC)/lib/libhqc.a" -o $@

.PHONY: run
run: exchange.elf
	qemu-system-arm -machine mps2-an386 -display none -semihosting -kernel $<
