name: e
dependencies:
  - lab::a=1.0=cpu_0
  - pip: [b==2]
