# make HQC=<the library's folder> && ./exchange
HQC ?= ../../build
PKG_CONFIG := PKG_CONFIG_PATH="$(HQC)/lib/pkgconfig" pkg-config

exchange: ../exchange.c
	$(CC) $(CFLAGS) $(shell $(PKG_CONFIG) --cflags hqc) $< $(shell $(PKG_CONFIG) --libs hqc) -o $@
