CFLAGS += -fexceptions

program: main.o shapes.o util.o
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -o $@
