defaults: [embedded, _self_]
name: doodles
