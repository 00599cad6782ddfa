!block = !xegpu.tensor_desc<8x16xi32>

func.func private @put(%tile: vector<8x16xi32>, %out: memref<8x16xi32>) {
  %to = xegpu.create_nd_tdesc %out : memref<8x16xi32> -> !block
  xegpu.store_nd %tile, %to[0, 0] : vector<8x16xi32>, !block
  return
}

func.func @dynamic(%in: memref<?x?xi32>, %out: memref<8x16xi32>, %x: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %in, %c0 : memref<?x?xi32>
  %width = memref.dim %in, %c1 : memref<?x?xi32>
  %from = xegpu.create_nd_tdesc %in, shape: [%height, %width], strides: [%width, 1] : memref<?x?xi32> -> !block
  %tile = xegpu.load_nd %from[0, %x] : !block -> vector<8x16xi32>
  call @put(%tile, %out) : (vector<8x16xi32>, memref<8x16xi32>) -> ()
  return
}

func.func @described(%from: !block, %out: memref<8x16xi32>) {
  %moved = xegpu.update_nd_offset %from, [0, 16] : !block
  xegpu.prefetch_nd %moved : !block
  %tile = xegpu.load_nd %moved : !block -> vector<8x16xi32>
  call @put(%tile, %out) : (vector<8x16xi32>, memref<8x16xi32>) -> ()
  return
}

func.func @pointer(%in: ui64) {
  %from = xegpu.create_nd_tdesc %in, shape: [8, 16], strides: [16, 1] : ui64 -> !block
  %tile = xegpu.load_nd %from[0, 0] : !block -> vector<8x16xi32>
  return
}

func.func @transposed(%in: memref<16x32xi32>, %out: memref<8x16xi32>) {
  %from = xegpu.create_nd_tdesc %in : memref<16x32xi32> -> !xegpu.tensor_desc<16x8xi32>
  %tile = xegpu.load_nd %from[0, 0] <{transpose = array<i64: 1, 0>}> : !xegpu.tensor_desc<16x8xi32> -> vector<8x16xi32>
  call @put(%tile, %out) : (vector<8x16xi32>, memref<8x16xi32>) -> ()
  return
}

func.func @transposed_halves(%in: memref<16x32xf16>) {
  %from = xegpu.create_nd_tdesc %in : memref<16x32xf16> -> !xegpu.tensor_desc<16x8xf16>
  %tile = xegpu.load_nd %from[0, 0] <{transpose = array<i64: 1, 0>}> : !xegpu.tensor_desc<16x8xf16> -> vector<8x16xf16>
  return
}

func.func @narrow(%in: memref<8x16xf16>) {
  %from = xegpu.create_nd_tdesc %in : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %tile = xegpu.load_nd %from[0, 0] : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  return
}

func.func @packed(%in: memref<16x32xi16>, %out: memref<8x16xi32>) {
  %from = xegpu.create_nd_tdesc %in : memref<16x32xi16> -> !xegpu.tensor_desc<16x16xi16>
  %pairs = xegpu.load_nd %from[0, 0] <{packed}> : !xegpu.tensor_desc<16x16xi16> -> vector<8x16x2xi16>
  %words = vector.bitcast %pairs : vector<8x16x2xi16> to vector<8x16x1xi32>
  %tile = vector.shape_cast %words : vector<8x16x1xi32> to vector<8x16xi32>
  call @put(%tile, %out) : (vector<8x16xi32>, memref<8x16xi32>) -> ()
  return
}

!pair = !xegpu.tensor_desc<8x8xi32, #xegpu.block_tdesc_attr<array_length = 2>>

func.func @array(%in: memref<16x32xi32>, %out: memref<8x16xi32>) {
  %from = xegpu.create_nd_tdesc %in : memref<16x32xi32> -> !pair
  %blocks = xegpu.load_nd %from[0, 0] : !pair -> vector<2x8x8xi32>
  %tile = vector.shape_cast %blocks : vector<2x8x8xi32> to vector<8x16xi32>
  call @put(%tile, %out) : (vector<8x16xi32>, memref<8x16xi32>) -> ()
  return
}

func.func @rank3(%in: memref<2x8x16xi32>, %out: memref<8x16xi32>, %slice: index) {
  %all = xegpu.create_nd_tdesc %in : memref<2x8x16xi32> -> !xegpu.tensor_desc<2x8x16xi32>
  xegpu.prefetch_nd %all[0, 0, 0] : !xegpu.tensor_desc<2x8x16xi32>
  %from = xegpu.create_nd_tdesc %in[%slice, 0, 0] : memref<2x8x16xi32> -> !block
  %tile = xegpu.load_nd %from : !block -> vector<8x16xi32>
  call @put(%tile, %out) : (vector<8x16xi32>, memref<8x16xi32>) -> ()
  return
}

gpu.module @lanes {
  gpu.func @by_lane(%in: memref<16x32xi32>, %out: memref<8x16xi32>) {
    %thousand = arith.constant 1000 : i32
    %from = xegpu.create_nd_tdesc %in : memref<16x32xi32> -> !block
    %to = xegpu.create_nd_tdesc %out : memref<8x16xi32> -> !block
    %column = xegpu.load_nd %from[0, 0] : !block -> vector<8xi32>
    %lane = gpu.lane_id
    %number = arith.index_cast %lane : index to i32
    %mark = arith.muli %number, %thousand : i32
    %marks = vector.broadcast %mark : i32 to vector<8xi32>
    %marked = arith.addi %column, %marks : vector<8xi32>
    xegpu.store_nd %marked, %to[0, 0] : vector<8xi32>, !block
    gpu.return
  }
}

!shared_out = !xegpu.tensor_desc<32x64xi32, #xegpu.layout<sg_layout = [2, 2], sg_data = [8, 16], lane_layout = [1, 16], lane_data = [1, 1]>>

func.func @workgroup(%in: memref<32x64xi32>, %out: memref<32x64xi32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %from = xegpu.create_nd_tdesc %in : memref<32x64xi32> -> !shared_out
    %to = xegpu.create_nd_tdesc %out : memref<32x64xi32> -> !shared_out
    %tile = xegpu.load_nd %from[0, 0] : !shared_out -> vector<32x64xi32>
    xegpu.store_nd %tile, %to[0, 0] : vector<32x64xi32>, !shared_out
    gpu.terminator
  }
  return
}

func.func @gather(%in: memref<60xi32>, %out: memref<32xi32>) {
  %four = arith.constant dense<4> : vector<16xindex>
  %lanes = vector.step : vector<16xindex>
  %offsets = arith.muli %lanes, %four : vector<16xindex>
  %mask = vector.constant_mask [15] : vector<16xi1>
  %chunks = xegpu.load %in[%offsets], %mask <{chunk_size = 2}> : memref<60xi32>, vector<16xindex>, vector<16xi1> -> vector<16x2xi32>
  %row = vector.shape_cast %chunks : vector<16x2xi32> to vector<32xi32>
  %to = xegpu.create_nd_tdesc %out : memref<32xi32> -> !xegpu.tensor_desc<32xi32>
  xegpu.store_nd %row, %to[0] : vector<32xi32>, !xegpu.tensor_desc<32xi32>
  return
}

!counters = !xegpu.tensor_desc<16xi32, #xegpu.scatter_tdesc_attr<>>

func.func @atomics(%unused: memref<1xi32>, %out: memref<16xi32>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %ones = arith.constant dense<1> : vector<16xi32>
    %all = arith.constant dense<true> : vector<16xi1>
    %lanes = vector.step : vector<16xindex>
    %counters = xegpu.create_tdesc %out, %lanes : memref<16xi32>, vector<16xindex> -> !counters
    %old = xegpu.atomic_rmw addi %counters, %all, %ones : !counters, vector<16xi1>, vector<16xi32> -> vector<16xi32>
    gpu.terminator
  }
  return
}

!columns = !xegpu.mem_desc<16x16xi32, #xegpu.mem_layout<stride = [1, 16]>>

func.func @local(%in: memref<16x16xi32>, %out: memref<8x16xi32>) {
  %bytes = memref.alloca() : memref<1024xi8, 3>
  %by_column = xegpu.create_mem_desc %bytes : memref<1024xi8, 3> -> !columns
  %by_row = xegpu.create_mem_desc %bytes : memref<1024xi8, 3> -> !xegpu.mem_desc<16x16xi32>
  %from = xegpu.create_nd_tdesc %in : memref<16x16xi32> -> !xegpu.tensor_desc<16x16xi32>
  %square = xegpu.load_nd %from[0, 0] : !xegpu.tensor_desc<16x16xi32> -> vector<16x16xi32>
  xegpu.store_matrix %square, %by_column[0, 0] : vector<16x16xi32>, !columns
  xegpu.fence memory_kind = slm, fence_scope = workgroup
  %tile = xegpu.load_matrix %by_row[0, 0] : !xegpu.mem_desc<16x16xi32> -> vector<8x16xi32>
  call @put(%tile, %out) : (vector<8x16xi32>, memref<8x16xi32>) -> ()
  return
}

!blocked = !xegpu.mem_desc<8x16xi32, #xegpu.mem_layout<block = [4, 8]>>

func.func @blocked(%in: memref<512xi8, 3>, %out: memref<8x16xi32>) {
  %matrix = xegpu.create_mem_desc %in : memref<512xi8, 3> -> !blocked
  %tile = xegpu.load_matrix %matrix[0, 0] : !blocked -> vector<8x16xi32>
  call @put(%tile, %out) : (vector<8x16xi32>, memref<8x16xi32>) -> ()
  return
}

!row = !xegpu.tensor_desc<16xi32>

func.func @handed_over(%in: memref<20xi32>, %out: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%local: memref<16xi32, 3>) {
    %id = arith.constant 1 : i8
    %both = arith.constant 2 : i8
    %barrier = xegpu.init_nbarrier %id, %both : i8, i8 -> !xegpu.nbarrier
    %staged = xegpu.create_nd_tdesc %local : memref<16xi32, 3> -> !xegpu.tensor_desc<16xi32, #xegpu.block_tdesc_attr<memory_space = slm>>
    %subgroup = gpu.subgroup_id : index
    %produces = arith.cmpi eq, %subgroup, %c0 : index
    scf.if %produces {
      %from = xegpu.create_nd_tdesc %in : memref<20xi32> -> !row
      %edge = xegpu.load_nd %from[18] : !row -> vector<1xi32>
      xegpu.store_nd %edge, %staged[0] : vector<1xi32>, !xegpu.tensor_desc<16xi32, #xegpu.block_tdesc_attr<memory_space = slm>>
      xegpu.nbarrier_arrive %barrier : !xegpu.nbarrier
    } else {
      xegpu.nbarrier_arrive %barrier : !xegpu.nbarrier
      xegpu.nbarrier_wait %barrier : !xegpu.nbarrier
      %edge = xegpu.load_nd %staged[0] : !xegpu.tensor_desc<16xi32, #xegpu.block_tdesc_attr<memory_space = slm>> -> vector<16xi32>
      %to = xegpu.create_nd_tdesc %out : memref<16xi32> -> !row
      xegpu.store_nd %edge, %to[0] : vector<16xi32>, !row
    }
    gpu.terminator
  }
  return
}

#columns = #xegpu.slice<#xegpu.layout<sg_layout = [2, 2], sg_data = [1, 16]>, dims = [0]>

gpu.module @slices {
  gpu.func @sliced(%in: memref<32xi32>, %out: memref<32xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %offsets = vector.step : vector<32xindex>
    %all = arith.constant dense<true> : vector<32xi1>
    %values = xegpu.load %in[%offsets], %all <{layout = #columns}> : memref<32xi32>, vector<32xindex>, vector<32xi1> -> vector<32xi32>
    xegpu.store %values, %out[%offsets], %all <{layout = #columns}> : vector<32xi32>, memref<32xi32>, vector<32xindex>, vector<32xi1>
    gpu.return
  }
}
