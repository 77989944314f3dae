# The tables of a chip that no family declares. A family has tables of its own instead.
# The ids are those that the same rows have in rocprof-compute's Instinct tables and in block 90.

- id: "7"
  title: Wavefronts
  about: What the kernel asked for at launch, and how its waves spent their time.
  tables:
    - id: "7.1"
      title: Launch
      about: The size of the dispatch and the registers and memory that it reserved. These set the highest
        occupancy it can reach.
      rows:
        - {id: 7.1.0, metric: launch.grid_size}
        - {id: 7.1.1, metric: launch.workgroup_size}
        - {id: 7.1.5, metric: launch.vgprs}
        - {id: 7.1.6, metric: launch.agprs}
        - {id: 7.1.7, metric: launch.sgprs}
        - {id: 7.1.8, metric: launch.lds}
        - {id: 7.1.9, metric: launch.scratch}
    - id: "7.2"
      title: Run time
      about: How long the kernel ran, and how its waves' time divides between working and waiting.
      rows:
        - {id: 7.2.0, metric: kernel.time}

- id: "90"
  title: Triage
  about: What the verdicts rest on. These tables are wavescope's own; rocprof-compute has no block 90.
  tables:
    - id: "90.3"
      title: Launch and occupancy
      about: How the grid fills the GPU. Values are for the launch shape with the most time, never a mean of shapes.
      rows:
        - {id: 90.3.0, metric: launch.workgroups_per_cu}
        - {id: 90.3.2, metric: launch.lane_fill}
