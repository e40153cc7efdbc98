"""The published rules' worked example: four players, five matches, and every change that they must cause."""

PLAYERS = """\
player_id,player_name,mage_rank,class_mastery
ash,Ash,30,10
birch,Birch,1,1
cedar,Cedar,15,4
dune,Dune,8,2
"""

MATCHES = """\
match_id,played_at,mode,player_id,player_name,team,result,party_id,exiles,assists,times_exiled,damage,left,is_bot,placement
m1,2026-03-01T19:00:00Z,battle_royale,ash,Ash,,,,7,0,1,1500,,,2
m1,2026-03-01T19:00:00Z,battle_royale,birch,Birch,,,,1,0,1,300,,,9
m1,2026-03-01T19:00:00Z,battle_royale,cedar,Cedar,,,,4,0,0,1100,,,1
m1,2026-03-01T19:00:00Z,battle_royale,bot1,Bot 1,,,,0,0,1,40,,true,3
m2,2026-03-02T20:00:00Z,dominion,ash,Ash,1,loss,a,9,2,5,2100,,,
m2,2026-03-02T20:00:00Z,dominion,birch,Birch,1,loss,a,2,5,8,700,,,
m2,2026-03-02T20:00:00Z,dominion,cedar,Cedar,2,win,,7,3,5,1600,,,
m2,2026-03-02T20:00:00Z,dominion,dune,Dune,2,win,,6,4,6,1400,,,
m3,2026-03-09T20:00:00Z,team_clash,ash,Ash,1,win,,10,0,4,2400,,,
m3,2026-03-09T20:00:00Z,team_clash,birch,Birch,2,loss,,1,0,6,500,,,
m3,2026-03-09T20:00:00Z,team_clash,cedar,Cedar,2,loss,,3,0,4,1000,,,
m4,2026-03-10T20:00:00Z,custom,ash,Ash,1,win,,20,0,0,4000,,,
m4,2026-03-10T20:00:00Z,custom,dune,Dune,2,loss,,0,0,20,100,,,
m5,2026-04-06T20:00:00Z,team_deathmatch,ash,Ash,1,draw,,,,,,,,
m5,2026-04-06T20:00:00Z,team_deathmatch,birch,Birch,1,draw,,,,,,true,,
m5,2026-04-06T20:00:00Z,team_deathmatch,cedar,Cedar,2,draw,,,,,,,,
m5,2026-04-06T20:00:00Z,team_deathmatch,dune,Dune,2,draw,,,,,,,,
"""

CHANGES = """\
match_id,player_id,rating_before,rd_before,expected,for_result,impact,bonus,weight,rating_after,rd_after
m2,ash,1075.0000,200.0000,0.5629,-88.9838,1.2101,1.5414,1.0000,987.5576,180.3517
m2,birch,1000.0000,200.0000,0.4721,-74.4540,0.6796,-2.8266,1.0000,922.7195,180.1319
m2,cedar,1031.7241,200.0000,0.4930,79.9107,1.0798,0.7794,1.0000,1112.4142,180.0817
m2,dune,1014.1954,200.0000,0.4717,83.3106,1.0305,0.5058,1.0000,1098.0119,180.1335
m3,ash,987.5576,183.5286,0.4627,74.7810,1.6626,5.0000,0.5000,1027.4481,167.2514
m3,birch,922.7195,183.3126,0.4201,-58.5442,0.5113,-3.8268,0.5000,891.5339,167.3879
m3,cedar,1112.4142,183.2632,0.6505,-91.6462,0.8261,-3.0496,0.5000,1065.0662,168.3007
m5,ash,1027.4481,180.5465,0.4336,8.9675,,0.0000,0.5000,1031.9319,165.3707
m5,birch,891.5339,180.6729,0.2812,30.4688,,0.0000,0.5000,906.7683,167.9220
m5,cedar,1065.0662,181.5190,0.6288,-17.8388,,0.0000,0.5000,1056.1468,166.5014
m5,dune,1098.0119,195.5200,0.6664,-26.2686,,0.0000,0.5000,1084.8776,177.8082
"""

FINAL_RATINGS = {"ash": 1031.9319, "birch": 906.7683, "cedar": 1056.1468, "dune": 1084.8776}

CUTOVER = "2026-04-01T00:00Z"
SEEDS = {"ash": 1011.64, "birch": 982.87, "cedar": 1002.85, "dune": 1006.10}
